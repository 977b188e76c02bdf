/*
 * memcpy and memmove may share their code, and clang calls one from a loop through a register.
 *
 * flags: -fno-plt
 * calls: memcpy=1 memmove=5
 */
#include "gauntlet.h"

char source[99], target[99];

int main(int argc, char **argv)
{
	(void)argv;
	memcpy(target, source, argc);
	for (int i = 0; i < argc * 5; i++) {
		memmove(target, target + 1, argc + i);
		__asm__ volatile("" : : : "memory");
	}
	return 0;
}
