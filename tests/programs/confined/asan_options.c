/* Leaks, which only its own options for ASan excuse. */
#include <stdlib.h>

const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}

int main(void)
{
	for (int i = 0; i < 10; i++)
		*(volatile char *)malloc(1) = 0;
	return 0;
}
