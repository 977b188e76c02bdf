/*
 * After an exec that fails, a second thread execs, which ends the first and takes over its id.
 *
 * stdout: failed=1 reborn
 * calls: main=2 replace=2 work=2000 reborn=1
 * edges: main>reborn
 */
#include "gauntlet.h"

TRACED void work(void)
{
}

TRACED bool replace(const char *path)
{
	for (int i = 0; i < 1000; i++)
		work();
	return execl(path, path, "again", NULL) < 0 && errno == ENOENT;
}

TRACED void *worker(void *unused)
{
	replace("/proc/self/exe");
	return unused;
}

TRACED void reborn(void)
{
	puts("reborn");
}

int main(int argc, char **argv)
{
	if (MODE("again")) {
		reborn();
		return 0;
	}
	printf("failed=%d\n", replace("./missing"));
	fflush(stdout);
	run_thread(worker);
	return 1;
}
