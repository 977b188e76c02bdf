/*
 * The program's own instruction forbids nearly every system call. First calls come after that.
 *
 * stdout: done
 * calls: work=1000 write=1
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "gauntlet.h"

#define ALLOW(number)                                      \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1), \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

TRACED int work(int count)
{
	return count + 1;
}

int main(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		ALLOW(SYS_write),
		ALLOW(SYS_rt_sigprocmask),
		ALLOW(SYS_exit_group),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	struct sock_fprog filter = {sizeof(rules) / sizeof(*rules), rules};
	long result = SYS_seccomp;
	int count = 0;

	CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"((long)SECCOMP_SET_MODE_FILTER), "S"(0L), "d"(&filter)
			 : "rcx", "r11", "memory");
	while (count < 1000)
		count = work(count);
	_exit(result || write(STDOUT_FILENO, "done\n", 5) != 5);
}
