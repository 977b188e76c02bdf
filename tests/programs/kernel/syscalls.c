/* Each function makes known system calls. The first argument names a scene; without one, all run.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

void ask(void)
{
	int number = 0;

	if (scanf("%d", &number) == 1)
		printf("%d\n", number);
	fflush(stdout);
}

void nap(void)
{
	usleep(20000);
}

void parent_id(void)
{
	getppid();
}

void handle(int number)
{
	(void)number;
	getuid();
}

void interrupt(void)
{
	signal(SIGUSR1, handle);
	kill(getpid(), SIGUSR1);
}

void *in_thread(void *unused)
{
	getgid();
	return unused;
}

void start_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
}

void in_child(void)
{
	geteuid();
}

void start_child(void)
{
	if (fork() == 0) {
		in_child();
		_exit(0);
	}
	wait(NULL);
}

/* Without a library call, so that the thread has no event of its own meanwhile. */
void flood(long count)
{
	while (count--) {
		long number = SYS_getppid;

		__asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11", "memory");
	}
}

void text(const char *words)
{
	(void)words;
}

int main(int argc, char **argv)
{
	const char *scene = argc > 1 ? argv[1] : "";
	long count = argc > 2 ? atol(argv[2]) : 0;

	if (strcmp(scene, "flood") == 0) {
		flood(count);
	} else if (strcmp(scene, "repeat") == 0) {
		while (count--)
			parent_id();
	} else if (strcmp(scene, "quiet") == 0) {
		while (count--)
			text("copied by the runtime");
	} else if (strcmp(scene, "wait") == 0) {
		if (write(STDOUT_FILENO, "\n", 1) == 1)
			pause();
	} else if (strcmp(scene, "exec") == 0) {
		execl(argv[0], argv[0], "repeat", "1", NULL);
	} else {
		ask();
		nap();
		parent_id();
		interrupt();
		start_thread();
		start_child();
	}
	return 0;
}
