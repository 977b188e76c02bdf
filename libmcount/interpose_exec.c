/* Stand-ins for the functions that start programs, so that those are followed or counted as lost.
 */
#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "libmcount/by_syscall.h"
#include "libmcount/environment.h"
#include "libmcount/exec_ledger.h"
#include "libmcount/loader.h"
#include "libmcount/session.h"

/* On the stack, as a child of vfork can never give memory back. */
#define ADAPTED(environment)                                                                    \
	({                                                                                      \
		size_t room_ = environment_room(environment);                                   \
		room_ ? environment_adapt(environment, alloca(room_)) : (char **)(environment); \
	})

static void before_exec(void)
{
	if (is_recording())
		exec_ledger_starting();
}

static int exec_failed(int result)
{
	if (is_recording())
		exec_ledger_failed();
	return result;
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[])
{
	before_exec();
	return exec_failed(REAL(execve)(path, argv, ADAPTED(envp)));
}

long execve_by_syscall(long number, const char *path, char *const argv[], char *const envp[])
{
	before_exec();
	return exec_failed((int)REAL(syscall)(number, path, argv, ADAPTED(envp), 0L, 0L, 0L));
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[])
{
	before_exec();
	return exec_failed(REAL(execvpe)(file, argv, ADAPTED(envp)));
}

EXPORTED int fexecve(int fd, char *const argv[], char *const envp[])
{
	before_exec();
	return exec_failed(REAL(fexecve)(fd, argv, ADAPTED(envp)));
}

#if __GLIBC_PREREQ(2, 34)
EXPORTED int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
	before_exec();
	return exec_failed(REAL(execveat)(fd, path, argv, ADAPTED(envp), flags));
}
#endif

/* Another library may stand in for just these two, so they are passed on as they are if that works.
 */
EXPORTED int execv(const char *path, char *const argv[])
{
	if (environment_room(environ))
		return execve(path, argv, environ);
	before_exec();
	return exec_failed(REAL(execv)(path, argv));
}

EXPORTED int execvp(const char *file, char *const argv[])
{
	if (environment_room(environ))
		return execvpe(file, argv, environ);
	before_exec();
	return exec_failed(REAL(execvp)(file, argv));
}

enum list_form {
	LIST_WITH_PATH,
	LIST_WITH_SEARCH,
	LIST_WITH_ENVIRONMENT,
};

static size_t count_list(const char *first, va_list list)
{
	size_t count = 0;
	va_list rest;

	va_copy(rest, list);
	for (const char *next = first; next; next = va_arg(rest, const char *))
		count++;
	va_end(rest);
	return count;
}

static int exec_list(enum list_form form, const char *path, const char *first, va_list list)
{
	size_t count = count_list(first, list);
	char *argv[count + 1];

	argv[0] = (char *)first;
	for (size_t i = 1; i <= count; i++)
		argv[i] = va_arg(list, char *);
	if (form == LIST_WITH_SEARCH)
		return execvpe(path, argv, environ);
	return execve(path, argv, form == LIST_WITH_PATH ? environ : va_arg(list, char **));
}

#define DEFINE_EXEC_LIST(name, form)                              \
	EXPORTED int name(const char *path, const char *arg, ...) \
	{                                                         \
		va_list list;                                     \
		va_start(list, arg);                              \
		int result = exec_list(form, path, arg, list);    \
		va_end(list);                                     \
		return result;                                    \
	}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): one macro serves several */
DEFINE_EXEC_LIST(execl, LIST_WITH_PATH)
DEFINE_EXEC_LIST(execlp, LIST_WITH_SEARCH)
DEFINE_EXEC_LIST(execle, LIST_WITH_ENVIRONMENT)

#define DEFINE_SPAWN(name)                                                                         \
	EXPORTED int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions, \
			  const posix_spawnattr_t *attributes, char *const argv[],                 \
			  char *const envp[])                                                      \
	{                                                                                          \
		pid_t unwanted;                                                                    \
		pid_t *child = pid ?: &unwanted;                                                   \
		int failure = REAL(name)(child, path, actions, attributes, argv, ADAPTED(envp));   \
		if (!failure && is_recording())                                                    \
			notice_spawn(session, *child);                                             \
		return failure;                                                                    \
	}

DEFINE_SPAWN(posix_spawn)
DEFINE_SPAWN(posix_spawnp)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* These two use `environ` through calls inside libc. It changes only if it has to. */
struct loan {
	char **own;
	char **lent;
};

static struct loan lend_environment(void)
{
	size_t room = environment_room(environ);
	void *memory = room ? map_memory(room) : NULL;
	struct loan loan = {environ, memory ? environment_adapt(environ, memory) : NULL};

	if (loan.lent)
		environ = loan.lent;
	/* The shell's pid stays unknown, so the ledger cannot count it. */
	if (is_recording() && !(can_start_runtime() && is_session_in_reach()))
		count_loss(LOST_PROGRAMS);
	return loan;
}

/* The copy stays mapped: another thread may be reading it. */
static void end_loan(const struct loan *loan)
{
	if (loan->lent)
		REPLACE(environ, loan->lent, loan->own);
}

EXPORTED int system(const char *command)
{
	struct loan loan = lend_environment();
	int status = REAL(system)(command);

	end_loan(&loan);
	return status;
}

EXPORTED FILE *popen(const char *command, const char *modes)
{
	struct loan loan = lend_environment();
	FILE *stream = REAL(popen)(command, modes);

	end_loan(&loan);
	return stream;
}
