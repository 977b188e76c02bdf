/*
 * A handler that interrupts a hook makes more calls than a buffer holds, so the buffer has to be
 * emptied while the interrupted record is still unwritten.
 *
 * stdout: floods=3
 * calls: flood=3 drop=1500000
 * edges: flood>drop main>spin
 */
#include "gauntlet.h"

extern char __executable_start[], etext[];

static volatile int floods;

TRACED void drop(void)
{
}

TRACED void flood(void)
{
	for (int i = 0; i < 500000; i++)
		drop();
	floods++;
}

UNTRACED static void on_alarm(int number, siginfo_t *info, void *context)
{
	char *interrupted = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];

	(void)number;
	(void)info;
	if (interrupted < __executable_start || interrupted >= etext)
		flood();
	if (floods < 3)
		alarm_soon();
}

TRACED void spin(void)
{
}

int main(void)
{
	struct sigaction action = {.sa_sigaction = on_alarm, .sa_flags = SA_SIGINFO};
	long spins = 0;

	sigaction(SIGALRM, &action, NULL);
	alarm_soon();
	for (; floods < 3; spins++)
		spin();
	printf("floods=%d\n", floods);
	fprintf(stderr, "calls: spin=%ld\n", spins);
}
