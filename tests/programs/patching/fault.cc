/* The first instruction of a function faults. The handler throws, unless there is an argument. */
#include <csignal>
#include <cstdio>

__attribute__((noipa)) long load(const long *place)
{
	return place[0] + place[1];
}

__attribute__((noipa)) long careless(const long *place)
{
	return 2 * load(place);
}

static void on_fault(int number)
{
	throw number;
}

int main(int argc, char **)
{
	if (argc == 1)
		signal(SIGSEGV, on_fault);
	try {
		careless(nullptr);
	} catch (int number) {
		printf("caught %d\n", number);
	}
}
