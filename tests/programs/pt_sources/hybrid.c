/* An instrumented program, and with -DLIBRARY a library without hooks that calls back into it. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define OWN __attribute__((noinline))

int vendor_apply(int (*function)(int), int n);

#ifdef LIBRARY
static OWN int vendor_inner(int (*function)(int), int n)
{
	return function(n) + 1;
}

int vendor_apply(int (*function)(int), int n)
{
	return vendor_inner(function, n) + vendor_inner(function, n + 1);
}
#else
OWN int square(int n)
{
	return n * n;
}

OWN int by_tail(int n)
{
	return square(n + 1);
}

OWN int measure(const char *text)
{
	return (int)strlen(text) + by_tail(1);
}

static inline __attribute__((always_inline)) int inlined(int n)
{
	return vendor_apply(square, n);
}

int main(void)
{
	int sum = inlined(3);

	sum += measure("four");
	pthread_setname_np(pthread_self(), "renamed");
	printf("%d\n", sum);
	return 0;
}
#endif
