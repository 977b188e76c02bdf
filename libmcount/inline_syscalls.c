/*
 * The hook before a system call instruction in a patched file. It does for such a call what the
 * stand-ins for libc's functions do, but cannot see its result.
 */
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/exec_ledger.h"
#include "libmcount/interpose_exec.h"
#include "libmcount/session.h"
#include "libmcount/task.h"

void hook_syscall(const struct hook_registers *registers);

/* A filter that the kernel refuses then only keeps the runtime more careful than it need be. */
static void expect_filter(unsigned long mode, uintptr_t program)
{
	sandbox_settle(sandbox_expect(mode, program), true);
}

void hook_syscall(const struct hook_registers *registers)
{
	long number = hook_syscall_number(registers);
	uintptr_t first = hook_first_argument(registers);
	uintptr_t second = hook_second_argument(registers);

	if (number == SYS_seccomp && (uint32_t)first == SECCOMP_SET_MODE_FILTER)
		expect_filter(SECCOMP_MODE_FILTER, hook_third_argument(registers));
	if (number == SYS_seccomp && (uint32_t)first == SECCOMP_SET_MODE_STRICT &&
	    !(uint32_t)second)
		expect_filter(SECCOMP_MODE_STRICT, 0);
	if (number == SYS_prctl && (int)first == PR_SET_SECCOMP)
		expect_filter(second, hook_third_argument(registers));
	if (number == SYS_prctl && (int)first == PR_SET_TSC && second == PR_TSC_SIGSEGV)
		lock_out_runtime();
	if (number == SYS_execve && is_recording())
		follow_inline_exec((const char *)first, (char **)second,
				   (char **)hook_third_argument(registers));
	if (number == SYS_exit_group)
		exec_ledger_exiting();
	if (number == SYS_fork || (number == SYS_clone && !(first & CLONE_VM) && !second))
		task_prepare_fork();
	/* As LeakSanitizer's tracer does, the child runs beside this thread with the same storage.
	 */
	if (number == SYS_clone && (first & (CLONE_VM | CLONE_SETTLS | CLONE_VFORK)) == CLONE_VM)
		task_expect_guest();
}
