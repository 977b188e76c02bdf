/* sandbox WAY [PROGRAM...]: forbids itself something, makes calls, and then runs the program. */
#include "../gauntlet/gauntlet.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET, SECCOMP_RET_##action)
#define ON(call, action) BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 1), RETURN(action)
#define PROGRAM(steps) (&(struct sock_fprog){sizeof(steps) / sizeof(*(steps)), steps})

static struct sock_filter only_output[] = {
	LOAD(nr),
	ON(write, ALLOW),
	ON(exit, ALLOW),
	RETURN(KILL_PROCESS),
};

static struct sock_filter output_and_masks[] = {
	LOAD(nr), ON(write, ALLOW), ON(exit, ALLOW), ON(rt_sigprocmask, ALLOW), RETURN(TRAP),
};

static struct sock_filter no_oddities[] = {
	LOAD(nr),
	ON(prctl, KILL_PROCESS),
	ON(process_vm_readv, KILL_PROCESS),
	ON(shmat, KILL_PROCESS),
	RETURN(ALLOW),
};

static struct sock_filter no_gettid[] = {LOAD(nr), ON(gettid, KILL_PROCESS), RETURN(ALLOW)};

static struct sock_filter no_new_code[] = {
	LOAD(nr),
	BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_mprotect, 0, 4),
	LOAD(args[2]),
	BPF_STMT(BPF_ALU | BPF_AND, PROT_EXEC),
	BPF_JUMP(BPF_JMP | BPF_JEQ, PROT_EXEC, 0, 1),
	RETURN(KILL_PROCESS),
	RETURN(ALLOW),
};

static volatile long steps;

TRACED void step(const char *text)
{
	steps += *text;
}

TRACED void *work(void *text)
{
	for (int i = 0; i < 10000; i++)
		step(text);
	return NULL;
}

UNTRACED static long confine(const char *way)
{
	if (strcmp(way, "strict") == 0)
		return prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
	if (strcmp(way, "clock") == 0)
		return prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
	if (strcmp(way, "output") == 0)
		return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, PROGRAM(only_output));
	if (strcmp(way, "masks") == 0)
		return syscall(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
			       PROGRAM(output_and_masks));
	if (strcmp(way, "gettid") == 0)
		return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, PROGRAM(no_gettid));
	if (strcmp(way, "code") == 0)
		return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, PROGRAM(no_new_code));
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
		       PROGRAM(no_oddities));
}

int main(int argc, char **argv)
{
	int has_thread = strcmp(argv[1], "oddities") == 0 || strcmp(argv[1], "gettid") == 0;
	pthread_t thread;

	/* Attempts that fail must leave the recording as it is. */
	CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) < 0);
	CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) < 0);
	CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, -1, PROGRAM(only_output)) < 0);
	CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
	/* With -F work, this puts the hook of step to sleep. */
	for (int i = 0; i < 30000; i++) {
		step("before");
		if (i % 3000 == 0)
			usleep(2000);
	}
	CHECK(confine(argv[1]) == 0);
	if (has_thread)
		CHECK(!pthread_create(&thread, NULL, work, "thread") &&
		      !pthread_join(thread, NULL));
	else
		work("main");
	CHECK(write(STDOUT_FILENO, "alive\n", 6) == 6);
	if (argc > 2)
		execv(argv[2], argv + 2);
	return syscall(SYS_exit, 0);
}
