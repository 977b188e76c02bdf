/* Prints what a program inherits from the one that starts it. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void print_signals(void)
{
	sigset_t blocked;
	struct sigaction action;

	sigprocmask(SIG_BLOCK, NULL, &blocked);
	for (int number = 1; number < NSIG; number++) {
		if (sigismember(&blocked, number) == 1)
			printf("signal %d is blocked\n", number);
		if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			printf("signal %d is ignored\n", number);
	}
}

int main(int argc, char **argv)
{
	struct rlimit limit;

	for (int i = 0; i < argc; i++)
		printf("argument '%s'\n", argv[i]);
	for (int descriptor = 0; descriptor < 1024; descriptor++)
		if (fcntl(descriptor, F_GETFD) >= 0)
			printf("descriptor %d\n", descriptor);
	print_signals();
	for (int kind = 0; kind < RLIMIT_NLIMITS && getrlimit(kind, &limit) == 0; kind++)
		printf("limit %d is %lu\n", kind, limit.rlim_cur);
	printf("umask %o, niceness %d\n", umask(0), nice(0));
}
