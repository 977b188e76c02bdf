#include "libmcount/strings.h"

void copy_bytes(void *to, const void *from, size_t size)
{
	typedef uint64_t __attribute__((aligned(1), may_alias)) word;
	size_t i = 0;

	for (; i + sizeof(word) <= size; i += sizeof(word))
		*(word *)((char *)to + i) = *(const word *)((const char *)from + i);
	for (; i < size; i++)
		((char *)to)[i] = ((const char *)from)[i];
}

/* Compilers call these two to copy and clear structs. They are not exported. */
void *memcpy(void *to, const void *from, size_t size)
{
	copy_bytes(to, from, size);
	return to;
}

void *memset(void *to, int byte, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((char *)to)[i] = (char)byte;
	return to;
}

bool same_bytes(const void *a, const void *b, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (((const char *)a)[i] != ((const char *)b)[i])
			return false;
	}
	return true;
}

size_t string_length(const char *string)
{
	size_t length = 0;

	while (string[length])
		length++;
	return length;
}

const char *after_prefix(const char *string, const char *prefix)
{
	for (; *prefix; prefix++, string++) {
		if (*string != *prefix)
			return NULL;
	}
	return string;
}

bool same_string(const char *a, const char *b)
{
	const char *rest = after_prefix(a, b);

	return rest && !*rest;
}

const char *find_string(const char *string, const char *part)
{
	for (; *string; string++) {
		if (after_prefix(string, part))
			return string;
	}
	return NULL;
}

char *append_string(char *to, const char *from)
{
	size_t length = string_length(from);

	copy_bytes(to, from, length + 1);
	return to + length;
}

uint64_t take_number(const char **text)
{
	uint64_t number = 0;

	for (; **text >= '0' && **text <= '9'; ++*text)
		number = number * 10 + (**text - '0');
	if (**text)
		++*text;
	return number;
}
