/*
 * signalled [apart]
 *
 * Prints its pid, then the number of each signal that it catches, and obeys the lines on stdin.
 */
#include "../gauntlet/gauntlet.h"

TRACED void work(void)
{
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	(void)context;
	if (info->si_code == SI_QUEUE)
		dprintf(STDOUT_FILENO, "signal %d with %d\n", number, info->si_value.sival_int);
	else
		dprintf(STDOUT_FILENO, "signal %d\n", number);
}

static void obey(const char *order, int number)
{
	struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};

	sigfillset(&action.sa_mask);
	if (strcmp(order, "catch") == 0)
		CHECK(sigaction(number, &action, NULL) == 0);
	if (strcmp(order, "raise") == 0)
		raise(number);
	if (strcmp(order, "work") == 0) {
		while (number--)
			work();
	}
}

int main(int argc, char **argv)
{
	char line[64];

	if (MODE("apart"))
		setpgid(0, 0);
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	while (fgets(line, sizeof(line), stdin)) {
		int number = atoi(line + strcspn(line, " "));

		obey(strtok(line, " \n"), number);
		dprintf(STDOUT_FILENO, "done\n");
	}
}
