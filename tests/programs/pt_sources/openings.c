/* Threads that meet at the functions of openings.S, and check what each returns. */
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define THREADS 4

long test_and_branch(int value);
long first_register_jump(long (*target)(void));
long first_call(void);
long first_pointer_call(void);
long first_load(long a, long b);
long first_vector_load(long a, long b);
long first_constant(void);
void first_fault(void);
long system_call(long a, long b, long c, int number);

static pthread_barrier_t start;
static int channel[2];

static void *branch(void *unused)
{
	pthread_barrier_wait(&start);
	for (int i = 0; i < 1000; i++)
		assert(test_and_branch(i % 2) == i % 2);
	return unused;
}

static long three(void)
{
	return 3;
}

static void skip_fault(int signal, siginfo_t *info, void *context)
{
	greg_t *rip = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];

	assert(signal == SIGILL && info->si_addr == first_fault && *rip == (greg_t)first_fault);
	*rip += 2;
}

static void *call_each(void *unused)
{
	pthread_barrier_wait(&start);
	for (int i = 0; i < 50; i++) {
		assert(first_register_jump(three) == 3);
		assert(first_call() == 5);
		assert(first_pointer_call() == 6);
		assert(first_load(i, 100) == i + 107);
		assert(!__builtin_cpu_supports("avx") || first_vector_load(i, 100) == i + 100);
		assert(first_constant() == 0x1122334455667705);
		first_fault();
	}
	return unused;
}

/* This call fails with EINTR if its thread is so much as stopped. */
static void *wait_for_events(void *unused)
{
	struct epoll_event event = {.events = EPOLLIN};
	int events = epoll_create1(0);

	epoll_ctl(events, EPOLL_CTL_ADD, channel[0], &event);
	assert(epoll_wait(events, &event, 1, -1) == 1);
	return unused;
}

static void *wait_in_first_instruction(void *unused)
{
	char byte;

	assert(system_call(channel[0], (long)&byte, 1, SYS_read) == 1);
	return unused;
}

static void fork_in_first_instruction(void)
{
	int status;

	if (system_call(0, 0, 0, SYS_fork) == 0)
		_exit(9);
	assert(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 9);
}

int main(int argc, char **argv)
{
	struct sigaction action = {.sa_sigaction = skip_fault, .sa_flags = SA_SIGINFO};
	pthread_t waiters[2];
	pthread_t threads[THREADS];

	assert(argc == 2 && pipe(channel) == 0);
	sigaction(SIGILL, &action, NULL);
	fork_in_first_instruction();
	pthread_barrier_init(&start, NULL, THREADS);
	pthread_create(&waiters[0], NULL, wait_for_events, NULL);
	pthread_create(&waiters[1], NULL, wait_in_first_instruction, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, strcmp(argv[1], "branch") ? call_each : branch,
			       NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	assert(write(channel[1], "ab", 2) == 2);
	pthread_join(waiters[0], NULL);
	pthread_join(waiters[1], NULL);
	return 0;
}
