/*
 * A daemon leaves the session and the folder, and outlives the first process.
 *
 * stdout: started
 * calls: serve=10
 * edges: main>serve
 */
#include "gauntlet.h"

TRACED void serve(void)
{
	usleep(10000);
}

int main(void)
{
	puts("started");
	fflush(stdout);
	CHECK(daemon(0, 0) == 0);
	for (int i = 0; i < 10; i++)
		serve();
}
