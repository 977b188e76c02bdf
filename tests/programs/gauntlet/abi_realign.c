/*
 * Prologues that realign the stack. In some, the word above the frame pointer is only a copy of the
 * return address.
 *
 * stdout: bad=0
 * calls: fixed=100 variable=100 forced=100 inspect=300 after=100
 * edges: main>fixed main>variable main>forced main>after
 */
#include "gauntlet.h"

TRACED int inspect(char *aligned, char *other)
{
	*aligned = *other = 1;
	return (uintptr_t)aligned % 64 != 0;
}

TRACED int fixed(void)
{
	_Alignas(64) char buffer[64];

	return inspect(buffer, buffer);
}

TRACED long variable(long size, long b, long c, long d, long e, long f, long on_stack)
{
	_Alignas(256) char buffer[64];
	char extra[size];

	return inspect(buffer, extra) + b + c + d + e + f + on_stack;
}

TRACED __attribute__((force_align_arg_pointer)) int forced(int size)
{
	_Alignas(64) char buffer[64];

	return inspect(buffer, __builtin_alloca(size));
}

TRACED void after(void)
{
}

int main(void)
{
	int bad = 0;

	for (int i = 1; i <= 100; i++) {
		bad += fixed();
		bad += variable(i * 8, 1, 2, 3, 4, 5, i) != 15 + i;
		bad += forced(i * 8);
		after();
	}
	printf("bad=%d\n", bad);
}
