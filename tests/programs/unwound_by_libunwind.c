/* Prints how many of its own frames the libunwind of nongnu.org finds. */
#include <stdio.h>

#define MOST_FRAMES 64

int unw_backtrace(void **frames, int size);

extern const char __executable_start[], etext[];

__attribute__((noipa)) int own_frames(void)
{
	void *frames[MOST_FRAMES];
	int count = 0;

	for (int i = unw_backtrace(frames, MOST_FRAMES); i--;)
		count += (char *)frames[i] >= __executable_start && (char *)frames[i] < etext;
	return count;
}

__attribute__((noipa)) int descend(int depth)
{
	volatile int count = depth ? descend(depth - 1) : own_frames();

	return count;
}

int main(void)
{
	printf("%d\n", descend(10));
	return 0;
}
