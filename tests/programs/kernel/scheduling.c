/* Leaves the CPU in known ways. The first argument names a scene, and the second is a count. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

static atomic_int turn;
static pthread_barrier_t everyone;
static ucontext_t home;
static ucontext_t fiber;

void nap(void)
{
	usleep(20000);
}

void rest(void)
{
	nap();
	nap();
}

void *take_turn(void *unused)
{
	while (turn != 1)
		continue;
	turn = 2;
	return unused;
}

/* It cannot end before the other thread has had the CPU. */
void spin(void)
{
	turn = 1;
	while (turn != 2)
		continue;
}

void stay_on_this_cpu(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
}

void compete(void)
{
	pthread_t other;

	stay_on_this_cpu();
	pthread_create(&other, NULL, take_turn, NULL);
	spin();
	pthread_join(other, NULL);
}

void *meet(void *unused)
{
	nap();
	pthread_barrier_wait(&everyone);
	return unused;
}

void crowd(long count)
{
	pthread_t *threads = calloc(count, sizeof(pthread_t));

	pthread_barrier_init(&everyone, NULL, count);
	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, meet, NULL);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	free(threads);
}

void *take_name(void *unused)
{
	int comm = open("/proc/thread-self/comm", O_WRONLY);

	return write(comm, "christened", strlen("christened")) > 0 ? NULL : unused;
}

void christen(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, take_name, NULL);
	pthread_join(thread, NULL);
}

void in_fiber(void)
{
	nap();
	swapcontext(&fiber, &home);
}

void run_fiber(void)
{
	static char stack[1 << 16];

	getcontext(&fiber);
	fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
	fiber.uc_link = &home;
	makecontext(&fiber, in_fiber, 0);
	swapcontext(&home, &fiber);
	rest();
	swapcontext(&home, &fiber);
}

__attribute__((no_instrument_function)) static void *keep_yielding(void *count)
{
	for (long i = 0; i < *(long *)count; i++)
		sched_yield();
	return NULL;
}

/* The recorder is stopped meanwhile, so the kernel's buffer runs over. */
void overflow(long count)
{
	pthread_t other;

	stay_on_this_cpu();
	pthread_create(&other, NULL, keep_yielding, &count);
	kill(getppid(), SIGSTOP);
	keep_yielding(&count);
	kill(getppid(), SIGCONT);
	pthread_join(other, NULL);
}

void leaf(void)
{
}

int main(int argc, char **argv)
{
	const char *scene = argc > 1 ? argv[1] : "";
	long count = argc > 2 ? atol(argv[2]) : 0;

	if (strcmp(scene, "rest") == 0)
		rest();
	else if (strcmp(scene, "compete") == 0)
		compete();
	else if (strcmp(scene, "crowd") == 0)
		crowd(count);
	else if (strcmp(scene, "christen") == 0)
		christen();
	else if (strcmp(scene, "fiber") == 0)
		run_fiber();
	else if (strcmp(scene, "overflow") == 0)
		overflow(count);
	for (long i = strcmp(scene, "busy") == 0 ? 0 : count; i < count; i++)
		leaf();
	return 0;
}
