/* Puts a jump to a mock at the start of a busy function, and then the bytes that it saved. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
	PAGE = 4096,
	JUMP_SIZE = 5,
	CALLS = 100000,
};

__attribute__((noinline, weak, aligned(PAGE))) long real(long number)
{
	return number + 1;
}

__attribute__((noinline, weak)) long fake(long number)
{
	return number + 2;
}

static void overwrite(const void *bytes)
{
	mprotect(real, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
	memcpy(real, bytes, JUMP_SIZE);
	mprotect(real, PAGE, PROT_READ | PROT_EXEC);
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

int main(void)
{
	printf("%ld\n", mock_and_restore());
	return 0;
}
