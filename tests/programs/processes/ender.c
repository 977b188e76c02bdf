/* ender return|exit|_exit|kill|thread|child|killed_child|orphan|vector: ways to end, and more. */
#include "../gauntlet/gauntlet.h"

#include <link.h>
#include <sys/auxv.h>

TRACED void inner(const char *way)
{
	if (strcmp(way, "exit") == 0)
		exit(0);
	if (strcmp(way, "_exit") == 0)
		_exit(0);
	if (strcmp(way, "kill") == 0)
		raise(SIGKILL);
}

TRACED void *outer(void *way)
{
	inner(way);
	return NULL;
}

static void print_adopter(void)
{
	pid_t parent = getpid();

	if (fork())
		return;
	while (getppid() == parent)
		usleep(1000);
	printf("%d\n", getppid());
}

/* As Go's runtime finds it. */
static void print_page_size(char **environment)
{
	while (*environment++)
		continue;
	for (const ElfW(auxv_t) *entry = (void *)environment; entry->a_type != AT_NULL; entry++) {
		if (entry->a_type == AT_PAGESZ)
			printf("%lu\n", entry->a_un.a_val);
	}
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (MODE("orphan")) {
		print_adopter();
	} else if (MODE("vector")) {
		print_page_size(argv + argc + 1);
	} else if (MODE("thread")) {
		CHECK(pthread_create(&thread, NULL, outer, "return") == 0);
		pthread_join(thread, NULL);
		CHECK(getchar() == EOF);
		raise(SIGKILL);
	} else if (MODE("child") || MODE("killed_child")) {
		if (!fork())
			outer(MODE("child") ? "_exit" : "kill");
		wait(NULL);
	} else {
		outer(argv[1]);
	}
}
