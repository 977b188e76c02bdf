/*
 * reloaded LIBRARY...
 *
 * Loads each in turn, calls its function and unloads it. Then it prints that function's address
 * and the number of executable mappings. With -DLIBRARY=NAME it is such a library.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef LIBRARY
long LIBRARY(long number)
{
	return number + 1;
}

long (*const function)(long) = LIBRARY;
#else
static int count_code_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[1024];
	int count = 0;

	while (fgets(line, sizeof(line), maps))
		count += strstr(line, "xp ") != NULL;
	fclose(maps);
	return count;
}

static void load_and_call(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	long (*function)(long) = *(long (**)(long))dlsym(library, "function");

	function(function(function(0)));
	dlclose(library);
	printf("%p %d\n", function, count_code_mappings());
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		load_and_call(argv[i]);
	return 0;
}
#endif
