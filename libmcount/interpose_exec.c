/*
 * Follows new programs, or counts them as lost. Every way that libc has to start one ends in one of
 * three functions, and every way to exit in a fourth. Their code is replaced with a jump.
 *
 * This may run in a child of vfork, on the small stack that posix_spawn gives it.
 */
#include "libmcount/interpose_exec.h"

#include <alloca.h>
#include <errno.h>
#include <unistd.h>

#include "libmcount/by_syscall.h"
#include "libmcount/environment.h"
#include "libmcount/exec_ledger.h"
#include "libmcount/interpose_limits.h"
#include "libmcount/libc_jumps.h"
#include "libmcount/loader.h"
#include "libmcount/peek.h"
#include "libmcount/session.h"
#include "libmcount/strings.h"

#define MOST_STACK_ROOM 4096
#define DESCRIPTOR_FOLDER "/proc/self/fd/"
#define DESCRIPTOR_PATH_SIZE sizeof(DESCRIPTOR_FOLDER "2147483647")

struct exec {
	long number; /* of the system call */
	int folder;
	const char *path;
	char *const *argv;
	char *const *environment;
	int flags;
};

/* A child of vfork cannot unmap its room after the exec, so the thread's next child does. */
static __thread struct {
	void *memory;
	size_t size;
} mapped_room;

static void *map_room(size_t size)
{
	if (mapped_room.memory)
		unmap_memory(mapped_room.memory, mapped_room.size);
	mapped_room.size = size;
	return mapped_room.memory = map_memory(size);
}

/* The call is the program's own, so it goes unmarked and whatever its filters say. */
static long call_kernel(const struct exec *exec, char *const *environment)
{
	if (exec->number == SYS_execve)
		return raw_syscall(SYS_execve, (long)exec->path, (long)exec->argv,
				   (long)environment, 0, 0, 0);
	return raw_syscall(SYS_execveat, exec->folder, (long)exec->path, (long)exec->argv,
			   (long)environment, exec->flags, 0);
}

static long try_exec(const struct exec *exec, bool with_runtime)
{
	size_t size = environment_room(exec->environment);
	void *room = size <= MOST_STACK_ROOM ? alloca(size) : map_room(size);

	exec_ledger_starting(with_runtime);

	long result =
		call_kernel(exec, room ? environment_copy(exec->environment, with_runtime, room)
				       : exec->environment);

	exec_ledger_failed(with_runtime);
	return result;
}

static const char *path_of_descriptor(unsigned int fd, char *text)
{
	char *end = append_string(text, DESCRIPTOR_FOLDER);

	for (unsigned int rest = fd; rest >= 10; rest /= 10)
		end++;
	end[1] = '\0';
	do
		*end-- = (char)('0' + fd % 10);
	while (fd /= 10);
	return text;
}

static long runtime_syscall(long number, long a, long b, long c, long d)
{
	return own_syscall(number, false, a, b, c, d, 0, 0);
}

/* A sandbox's refusal says nothing. */
static bool is_out_of_reach(int folder, const char *path, int mode)
{
	long failure = -SYSCALL(faccessat, folder, path, mode);

	return failure == ENOENT || failure == EACCES;
}

/* False in a chroot, as another user, in another IPC namespace or in a deadly sandbox. */
static bool can_start_runtime(void)
{
	return is_recording() && !is_out_of_reach(AT_FDCWD, runtime_path(), R_OK) &&
	       sandbox_spares_new_runtime() && is_session_in_reach();
}

/* Returns a negated error number. */
static long follow_exec(const struct exec *exec)
{
	char text[DESCRIPTOR_PATH_SIZE];
	bool is_by_descriptor = exec->flags & AT_EMPTY_PATH &&
				is_readable((uintptr_t)exec->path, 1) && !*exec->path;
	const char *path = is_by_descriptor ? path_of_descriptor(exec->folder, text) : exec->path;

	/* As with most tries of a search along PATH. Without /proc, a descriptor has no path. */
	if (!is_by_descriptor && is_out_of_reach(exec->folder, path, X_OK))
		return try_exec(exec, false);
	if (can_start_runtime() && !environment_has_other_session(exec->environment) &&
	    would_load_runtime(runtime_syscall, exec->folder, path, exec->environment)) {
		long result = try_exec(exec, true);

		/* It may be only the runtime's entries that do not fit. */
		if (result != -E2BIG)
			return result;
	}

	struct rlimit allowed;
	bool is_lowered = withdraw_address_allowance(&allowed);
	long result = try_exec(exec, false);

	if (is_lowered)
		restore_address_allowance(&allowed);
	return result;
}

void follow_inline_exec(const char *path, char *const argv[], char *const envp[])
{
	follow_exec(&(struct exec){SYS_execve, AT_FDCWD, path, argv, envp, 0});
}

static int fail_with(long result)
{
	errno = (int)-result;
	return -1;
}

static int own_execve(const char *path, char *const argv[], char *const envp[])
{
	return fail_with(follow_exec(&(struct exec){SYS_execve, AT_FDCWD, path, argv, envp, 0}));
}

long execve_by_syscall(long number, const char *path, char *const argv[], char *const envp[])
{
	(void)number;
	return own_execve(path, argv, envp);
}

static int own_execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
	return fail_with(follow_exec(&(struct exec){SYS_execveat, fd, path, argv, envp, flags}));
}

static int own_fexecve(int fd, char *const argv[], char *const envp[])
{
	if (fd < 0 || !argv || !envp)
		return fail_with(-EINVAL);
	return own_execveat(fd, "", argv, envp, AT_EMPTY_PATH);
}

static void own_exit(int status)
{
	exec_ledger_exiting();
	raw_syscall(SYS_exit_group, status, 0, 0, 0, 0, 0);
	for (;;)
		raw_syscall(SYS_exit, status, 0, 0, 0, 0, 0);
}

bool replace_exec_functions(void)
{
	if (!is_recording())
		return true;

	bool is_done = replace_libc_function("execve", own_execve) &&
		       replace_libc_function("execveat", own_execveat) &&
		       replace_libc_function("fexecve", own_fexecve) &&
		       replace_libc_function("_exit", own_exit);

	if (!is_done)
		count_loss(LOST_TO_SANDBOX);
	return is_done;
}
