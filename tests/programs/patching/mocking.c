/*
 * mocking saved|first
 *
 * Changes the code of a busy function. `saved` puts back bytes that it saved at the start. `first`
 * makes its change before any call. With -DBY_NAME, it does not import mprotect.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
	PAGE = 4096,
	JUMP_SIZE = 5,
	CALLS = 100000,
};

static int (*protect)(void *start, size_t size, int protection);

__attribute__((noipa, aligned(PAGE))) long real(long number)
{
	return number + 1;
}

__attribute__((noipa)) long fake(long number)
{
	return number + 2;
}

static void overwrite(const void *bytes)
{
	protect(real, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
	memcpy(real, bytes, JUMP_SIZE);
	protect(real, PAGE, PROT_READ | PROT_EXEC);
}

static long keep_busy(long sum)
{
	for (int i = 0; i < CALLS; i++)
		sum = real(sum);
	return sum;
}

static long mock_and_restore(void)
{
	uint8_t jump[JUMP_SIZE] = {0xe9};
	int32_t distance = (char *)fake - (char *)real - JUMP_SIZE;
	uint8_t saved[JUMP_SIZE];

	memcpy(jump + 1, &distance, sizeof(distance));
	memcpy(saved, real, sizeof(saved));

	long sum = keep_busy(0);

	overwrite(jump);
	sum = real(sum);
	overwrite(saved);
	return keep_busy(sum);
}

/* Its own change comes first. Returns whether the runtime has made one since. */
static bool changes_after_own_change(void)
{
	uint8_t saved[4 * JUMP_SIZE];

	memcpy(saved, real, sizeof(saved));
	overwrite(saved);
	keep_busy(0);
	return memcmp(saved, (const uint8_t *)real, sizeof(saved)) != 0;
}

int main(int argc, char **argv)
{
#ifdef BY_NAME
	protect = dlsym(RTLD_DEFAULT, "mprotect");
#else
	protect = mprotect;
#endif
	(void)argc;
	printf("%ld\n", strcmp(argv[1], "saved") ? changes_after_own_change() : mock_and_restore());
	return 0;
}
