/* Greets, says what of ftr it can see, and becomes the program in its arguments, if any. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern char **environ;

int main(int argc, char **argv)
{
	puts("hello");
	for (char **entry = environ; *entry; entry++) {
		if (strstr(*entry, "libmcount") || strncmp(*entry, "FTR_SESSION", 11) == 0)
			puts(*entry);
	}
	fflush(stdout);
	return argc > 1 ? execv(argv[1], argv + 1) : 0;
}
