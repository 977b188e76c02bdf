/* Prints how many system calls a child makes while it calls functions for the first time. */
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "gauntlet/gauntlet.h"

#define TEN(make, n)                                                                            \
	make(n##0) make(n##1) make(n##2) make(n##3) make(n##4) make(n##5) make(n##6) make(n##7) \
		make(n##8) make(n##9)
#define THIRTY(make) TEN(make, 1) TEN(make, 2) TEN(make, 3)
#define DEFINE(n)                  \
	TRACED int f##n(int value) \
	{                          \
		return value + 1;  \
	}
#define CALL(n) sum = f##n(sum);

THIRTY(DEFINE)

/* The calls lie between two of getppid. */
TRACED int child(void)
{
	int sum = 0;

	CHECK(ptrace(PTRACE_TRACEME, 0, 0, 0) == 0);
	raise(SIGSTOP);
	getppid();
	THIRTY(CALL)
	getppid();
	return sum != 30;
}

int main(void)
{
	struct user_regs_struct registers;
	int markers = 0;
	int others = 0;
	int status;
	pid_t pid = fork();

	if (!pid)
		_exit(child());
	/* It stops twice for each system call. */
	while (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status)) {
		CHECK(ptrace(PTRACE_GETREGS, pid, 0, &registers) == 0);
		if (registers.orig_rax == SYS_getppid)
			markers++;
		else
			others += markers == 2;
		CHECK(ptrace(PTRACE_SYSCALL, pid, 0, 0) == 0);
	}
	printf("markers=%d others=%d\n", markers / 2, others / 2);
	return WEXITSTATUS(status);
}
