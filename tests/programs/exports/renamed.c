/* The tests rename name0 to name7. The first argument names the thread, and all go to echo. */
#include <sys/prctl.h>
#include <unistd.h>

#define NAMED(name)           \
	void name(void)       \
	{                     \
		usleep(2000); \
	}

NAMED(name0)
NAMED(name1)
NAMED(name2)
NAMED(name3)
NAMED(name4)
NAMED(name5)
NAMED(name6)
NAMED(name7)

const char *echo(const char *text)
{
	return text;
}

int main(int argc, char **argv)
{
	void (*const functions[])(void) = {name0, name1, name2, name3, name4, name5, name6, name7};

	prctl(PR_SET_NAME, argv[1]);
	for (int i = 0; i < 8; i++)
		functions[i]();
	for (int i = 1; i < argc; i++)
		echo(argv[i]);
	return 0;
}
