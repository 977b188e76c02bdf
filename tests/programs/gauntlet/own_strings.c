/*
 * The program exports traced string functions, and counts their calls: none may be the tracer's.
 *
 * flags: -fno-builtin -rdynamic
 * stdout: uses=400 same=100
 * calls: strlen=100 strcmp=100 memcpy=100 memset=100
 * edges: copy_matches>strlen copy_matches>strcmp copy_matches>memcpy copy_matches>memset
 */
#include "gauntlet.h"

static volatile int uses;

TRACED size_t strlen(const char *s)
{
	size_t length = 0;

	uses++;
	while (s[length])
		length++;
	return length;
}

TRACED int strcmp(const char *s1, const char *s2)
{
	uses++;
	for (; *s1 && *s1 == *s2; s1++)
		s2++;
	return *s1 - *s2;
}

TRACED void *memcpy(void *dest, const void *src, size_t n)
{
	uses++;
	while (n--)
		((volatile char *)dest)[n] = ((const char *)src)[n];
	return dest;
}

TRACED void *memset(void *s, int c, size_t n)
{
	uses++;
	while (n--)
		((volatile char *)s)[n] = c;
	return s;
}

TRACED bool copy_matches(const char *text)
{
	char copy[32];

	memset(copy, 0, sizeof(copy));
	memcpy(copy, text, strlen(text));
	return strcmp(copy, text) == 0;
}

int main(void)
{
	int same = 0;

	for (int i = 0; i < 100; i++)
		same += copy_matches("some text");
	printf("uses=%d same=%d\n", uses, same);
}
