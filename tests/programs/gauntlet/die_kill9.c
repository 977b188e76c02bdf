/*
 * SIGKILL, sent without any library call that a tracer could notice.
 *
 * stdout: dying
 * exit: 137
 * calls: work=1000 doomed=1 last_words=1
 * edges: main>doomed doomed>last_words
 */
#include "gauntlet.h"

#include <sys/syscall.h>

TRACED void work(void)
{
}

TRACED void last_words(long pid)
{
	__asm__ volatile("syscall"
			 :
			 : "a"(SYS_kill), "D"(pid), "S"(SIGKILL)
			 : "rcx", "r11", "memory");
}

TRACED void doomed(long pid)
{
	last_words(pid);
	puts("unreachable");
}

int main(void)
{
	puts("dying");
	fflush(stdout);
	for (int i = 0; i < 1000; i++)
		work();
	doomed(getpid());
}
