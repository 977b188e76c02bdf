/*
 * busy THREADS [SECONDS [confined]]
 *
 * It and that many more threads call `busy` until its code changes, for SECONDS at most, and then
 * for a while longer. `confined` first makes mprotect fatal. It prints the number of calls.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

enum {
	CALLS_IN_A_ROUND = 20000,
	MOST_THREADS = 8,
	WATCHED_BYTES = 16,
};

static char first_code[WATCHED_BYTES];
static time_t patience = 30;
static long calls;

__attribute__((noinline, weak, aligned(64))) long busy(long number)
{
	return number + 1;
}

static bool has_changed(void)
{
	return memcmp(first_code, (const void *)busy, sizeof(first_code)) != 0;
}

static void run_round(void)
{
	long count = 0;

	while (count < CALLS_IN_A_ROUND)
		count = busy(count);
	__atomic_add_fetch(&calls, count, __ATOMIC_RELAXED);
}

static void *work(void *unused)
{
	for (time_t end = time(NULL) + patience; !has_changed() && time(NULL) < end;)
		run_round();
	run_round();
	return unused;
}

static void forbid_mprotect(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = {sizeof(filter) / sizeof(*filter), filter};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		exit(errno);
}

/* Keeps the process from being alone while the first thread works. */
static void *work_and_wait(void *barrier)
{
	work(NULL);
	pthread_barrier_wait(barrier);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[MOST_THREADS];
	pthread_barrier_t barrier;
	int count = atoi(argv[1]);

	if (argc > 2)
		patience = atoi(argv[2]);
	if (argc > 3)
		forbid_mprotect();
	memcpy(first_code, (const void *)busy, sizeof(first_code));
	pthread_barrier_init(&barrier, NULL, count + 1);
	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, work_and_wait, &barrier);
	work_and_wait(&barrier);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	printf("%ld %s\n", calls, has_changed() ? "changed" : "unchanged");
	return 0;
}
