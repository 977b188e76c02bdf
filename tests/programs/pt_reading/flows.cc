// One function for each way in which control can leave the plain order of calls and returns.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT extern "C" __attribute__((noinline, weak))
#define NO_TAIL_CALL asm volatile("")

static volatile int sum;
static jmp_buf target;
static sigjmp_buf before_fault;

KEPT void leaf()
{
	sum++;
}

KEPT void second_hop()
{
	sum++;
	leaf();
}

KEPT void tail_calls()
{
	sum++;
	second_hop();
}

KEPT void library_calls()
{
	for (int i = 0; i < 2; i++)
		sum += getppid();
}

KEPT void on_signal(int)
{
	leaf();
	NO_TAIL_CALL;
}

KEPT void signals()
{
	signal(SIGUSR1, on_signal);
	kill(getpid(), SIGUSR1);
	leaf();
	NO_TAIL_CALL;
}

KEPT void on_fault(int)
{
	siglongjmp(before_fault, 1);
}

KEPT void store(volatile int *place)
{
	*place = 1;
}

KEPT void faults()
{
	signal(SIGSEGV, on_fault);
	if (!sigsetjmp(before_fault, 1))
		store(nullptr);
	leaf();
	NO_TAIL_CALL;
}

KEPT void jumps(int depth)
{
	if (depth == 0)
		longjmp(target, 1);
	if (depth != 2 || !setjmp(target))
		jumps(depth - 1);
	leaf();
	NO_TAIL_CALL;
}

KEPT void passes_on(int depth, jmp_buf *outer)
{
	jmp_buf own;

	if (depth > 0 && !setjmp(own))
		passes_on(depth - 1, &own);
	leaf();
	if (outer)
		longjmp(*outer, 1);
}

#ifdef __EXCEPTIONS
// The address of the landing pad does not tell which of the recursive calls catches.
KEPT void throws(int depth)
{
	if (depth == 0)
		throw 1;
	if (depth != 2) {
		throws(depth - 1);
	} else {
		try {
			throws(depth - 1);
		} catch (int) {
		}
	}
	leaf();
	NO_TAIL_CALL;
}
#endif

KEPT void forks()
{
	if (fork() == 0) {
		leaf();
		_exit(0);
	}
	wait(nullptr);
	NO_TAIL_CALL;
}

KEPT int collatz(unsigned n)
{
	int steps = 0;

	for (; n != 1; steps++) {
		if (n % 2) {
			n = 3 * n + 1;
			leaf();
		} else {
			n /= 2;
		}
	}
	return steps;
}

int main(int argc, char **)
{
	tail_calls();
	library_calls();
	signals();
	faults();
	jumps(3);
	passes_on(2, nullptr);
#ifdef __EXCEPTIONS
	throws(3);
#endif
	if (argc > 1)
		forks();
	printf("%d\n", collatz(27));
}
