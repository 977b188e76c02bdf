/* One thread opens and closes a gate, and the other makes calls inside and outside it. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define TRACED __attribute__((noinline, weak))

enum {
	ROUNDS = 20,
	CALLS = 1000
};

extern const char __executable_start[], etext[];
static pthread_barrier_t turn;
static volatile int sink;

TRACED void open_gate(void)
{
}
TRACED void close_gate(void)
{
}
TRACED void inside(void)
{
}
TRACED void outside(void)
{
}

TRACED void step(int number)
{
	sink = number;
}

static __attribute__((noinline)) void copied(int constant)
{
	sink = constant;
}

TRACED bool is_called_from_program(void)
{
	const char *caller = __builtin_return_address(0);

	return caller >= __executable_start && caller < etext;
}

static void take_turn(void (*function)(void))
{
	pthread_barrier_wait(&turn);
	for (int i = 0; function && i < CALLS; i++)
		function();
	pthread_barrier_wait(&turn);
}

static void *work(void *result)
{
	for (int round = 0; round < ROUNDS; round++) {
		take_turn(inside);
		take_turn(outside);
	}
	return result;
}

int main(void)
{
	pthread_t worker;

	pthread_barrier_init(&turn, NULL, 2);
	pthread_create(&worker, NULL, work, NULL);
	for (int round = 0; round < ROUNDS; round++) {
		open_gate();
		step(1);
		take_turn(NULL);
		close_gate();
		sink = getppid();
		step(0);
		take_turn(NULL);
	}
	pthread_join(worker, NULL);
	copied(3);
	if (!is_called_from_program())
		puts("called from elsewhere");
	return 0;
}
