/* gcc makes a copy of `greet` that has the string built in. */
#include <stdio.h>

__attribute__((noinline)) static int greet(const char *word, int times)
{
	return printf("%s %d\n", word, times);
}

__attribute__((noipa)) double scale(int count, double factor, const char *unit)
{
	return count * factor + *unit;
}

__attribute__((noipa)) int same(int number)
{
	return number;
}

int main(int argc, char **argv)
{
	(void)argv;
	greet("hello", argc);
	greet("hello", argc + 1);
	return scale(same(4), 0.5, "m") < 0;
}
