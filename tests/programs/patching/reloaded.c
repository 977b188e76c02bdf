/*
 * reloaded LIBRARY...
 *
 * Loads each in turn, calls its function, and prints that function's address and first instruction.
 * With -DLIBRARY=NAME it is such a library.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef LIBRARY
long LIBRARY(long number)
{
	return number + 1;
}

long (*const function)(long) = LIBRARY;
#else
static void load_and_call(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	long (*function)(long) = *(long (**)(long))dlsym(library, "function");
	uint8_t jump[5];

	function(function(function(0)));
	memcpy(jump, function, sizeof(jump));
	printf("%p %02x %02x%02x%02x%02x\n", function, jump[0], jump[1], jump[2], jump[3], jump[4]);
	dlclose(library);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		load_and_call(argv[i]);
	return 0;
}
#endif
