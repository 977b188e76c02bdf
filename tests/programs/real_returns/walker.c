/* Prints the return addresses that it finds by frame pointers, as a heap profiler does. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "../gauntlet/gauntlet.h"

UNTRACED static void print_place(void *address)
{
	Dl_info place;

	CHECK(dladdr(address, &place) && place.dli_sname);
	printf("%s+%td\n", place.dli_sname, (char *)address - (char *)place.dli_saddr);
}

TRACED void walk(void)
{
	void **frame = __builtin_frame_address(0);

	print_place(__builtin_return_address(0));
	for (int i = 0; i < 3; i++, frame = frame[0])
		print_place(frame[1]);
}

TRACED void inner(void)
{
	walk();
	NO_TAIL_CALL();
}

TRACED void outer(void)
{
	inner();
	NO_TAIL_CALL();
}

int main(void)
{
	outer();
	return 0;
}
