/* Stand-ins for the functions that make, name, restrict and end tasks. */
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <threads.h>
#include <unistd.h>

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/by_syscall.h"
#include "libmcount/exec_ledger.h"
#include "libmcount/loader.h"
#include "libmcount/session.h"
#include "libmcount/task.h"
#include "utils/base/macros.h"

#define DEEPEST_VFORK 8

/* A child of vfork may call vfork itself. */
static __thread uintptr_t vfork_returns[DEEPEST_VFORK];
static __thread unsigned int vfork_depth;

/* The assembly calls what this returns. */
void *before_vfork(uintptr_t return_address)
{
	task_prepare_fork();
	task_expect_guest();
	vfork_returns[vfork_depth++ % DEEPEST_VFORK] = return_address;
	return REAL(vfork);
}

/* Runs in the child and then in the parent, and gives each the return address. */
uintptr_t after_vfork(int result)
{
	uintptr_t return_address = vfork_returns[(vfork_depth - 1) % DEEPEST_VFORK];

	if (result) {
		vfork_depth--;
		task_guest_left(result);
	}
	return return_address;
}

/* These two ways to fork run no atfork handlers. */
#if __GLIBC_PREREQ(2, 34)
EXPORTED pid_t _Fork(void)
{
	task_prepare_fork();
	return REAL(_Fork)();
}
#endif

static long seccomp_by_syscall(long number, unsigned int operation, unsigned int flags,
			       uintptr_t program)
{
	struct kept_filter *filter = NULL;

	if (operation == SECCOMP_SET_MODE_FILTER)
		filter = sandbox_expect(SECCOMP_MODE_FILTER, program);
	else if (operation == SECCOMP_SET_MODE_STRICT && !flags)
		filter = sandbox_expect(SECCOMP_MODE_STRICT, 0);

	long result = REAL(syscall)(number, (long)operation, (long)flags, program, 0L, 0L, 0L);

	sandbox_settle(filter, result >= 0);
	return result;
}

/* A thread may be gone before the recorder looks at its name. */
static void note_name(pthread_t thread, const char *name)
{
	struct ring *ring = ring_of_thread(thread);

	/* Like the kernel, this reads no more than fits. */
	for (size_t i = 0; ring && i < sizeof(ring->name) - 1; i++) {
		ring->name[i] = name[i];
		if (!name[i])
			break;
	}
}

static struct kept_filter *before_prctl(int option, unsigned long first, unsigned long second)
{
	if (option == PR_SET_TSC)
		sandbox_prepare();
	return option == PR_SET_SECCOMP ? sandbox_expect(first, second) : NULL;
}

static void after_prctl(int option, unsigned long first, struct kept_filter *filter, long result)
{
	sandbox_settle(filter, result == 0);
	if (option == PR_SET_TSC && first == PR_TSC_SIGSEGV && result == 0)
		lock_out_runtime();
	if (option == PR_SET_NAME && result == 0)
		note_name(thread_pointer(), (const char *)first);
}

static long prctl_by_syscall(long number, int option, long a, long b, long c, long d)
{
	struct kept_filter *filter = before_prctl(option, a, b);
	long result = REAL(syscall)(number, (long)option, a, b, c, d, 0L);

	after_prctl(option, a, filter, result);
	return result;
}

/* The assembly jumps to the result. */
void *before_syscall(const struct hook_registers *registers)
{
	uintptr_t number = hook_first_argument(registers);

	if (number == SYS_seccomp)
		return seccomp_by_syscall;
	if (number == SYS_prctl)
		return prctl_by_syscall;
	if (number == SYS_execve)
		return execve_by_syscall;
	if (number == SYS_mlockall)
		return mlockall_by_syscall;
	if (number == SYS_exit_group)
		exec_ledger_exiting();
	if (number == SYS_fork ||
	    (number == SYS_clone && !(hook_second_argument(registers) & CLONE_VM)))
		task_prepare_fork();
	return REAL(syscall);
}

EXPORTED int clone(int (*fn)(void *), void *child_stack, int flags, void *arg, ...)
{
	bool makes_guest = flags & CLONE_VM && !(flags & CLONE_SETTLS);
	va_list rest;

	va_start(rest, arg);
	pid_t *parent_tid = va_arg(rest, pid_t *);
	void *tls = va_arg(rest, void *);
	pid_t *child_tid = va_arg(rest, pid_t *);
	va_end(rest);

	/* The child starts on a stack of its own. */
	task_forget_fork();
	if (makes_guest)
		task_expect_guest();

	int result = REAL(clone)(fn, child_stack, flags, arg, parent_tid, tls, child_tid);

	if (makes_guest && (result < 0 || flags & CLONE_VFORK))
		task_guest_left(result);
	return result;
}

/* The calls that are open when such a thread ends were unwound. */
static void note_unwinding(pthread_t thread)
{
	struct ring *ring = ring_of_thread(thread);

	if (ring)
		ring->unwind_ticks = read_clock();
}

EXPORTED void pthread_exit(void *retval)
{
	note_unwinding(thread_pointer());
	REAL(pthread_exit)(retval);
	__builtin_unreachable();
}

EXPORTED void thrd_exit(int res)
{
	note_unwinding(thread_pointer());
	REAL(thrd_exit)(res);
	__builtin_unreachable();
}

EXPORTED int pthread_cancel(pthread_t th)
{
	note_unwinding(th);
	return REAL(pthread_cancel)(th);
}

EXPORTED int pthread_setname_np(pthread_t target_thread, const char *name)
{
	int failure = REAL(pthread_setname_np)(target_thread, name);

	if (!failure)
		note_name(target_thread, name);
	return failure;
}

EXPORTED int prctl(int option, ...)
{
	unsigned long words[4];
	va_list rest;

	va_start(rest, option);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = va_arg(rest, unsigned long);
	va_end(rest);

	struct kept_filter *filter = before_prctl(option, words[0], words[1]);
	int result = REAL(prctl)(option, words[0], words[1], words[2], words[3]);

	after_prctl(option, words[0], filter, result);
	return result;
}
