/*
 * An exec by the program's own instruction, with an empty environment.
 *
 * stdout: second
 * calls: first=1 second=1
 */
#include <sys/syscall.h>

#include "gauntlet.h"

TRACED void first(char *path)
{
	char *arguments[] = {path, "again", NULL};
	char *environment[] = {NULL};
	long result = SYS_execve;

	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"(path), "S"(arguments), "d"(environment)
			 : "rcx", "r11", "memory");
}

TRACED void second(void)
{
	puts("second");
}

int main(int argc, char **argv)
{
	if (!MODE("again")) {
		first(argv[0]);
		return 1;
	}
	second();
	return 0;
}
