/* Every shape of code that libmcount patches. With -DPLUGIN, a library that it loads twice. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#define OWN __attribute__((noinline))

#ifdef PLUGIN
OWN int plugged(int n)
{
	return n < 2 ? n : plugged(n - 1) + abs(n);
}
#else
static volatile int sink;

OWN int square(int n)
{
	return n * n;
}

/* Its `ret` returns to itself. */
OWN void descend(int n)
{
	if (n) {
		descend(n - 1);
		__asm__ volatile("");
	}
}

OWN int many_exits(int n)
{
	if (n == 1)
		return sink;
	if (n == 2)
		return square(n);
	while (n > 4)
		n -= sink + 2;
	return n;
}

OWN size_t by_tail(const char *text)
{
	return strlen(text);
}

OWN size_t by_pointer_tail(size_t (*function)(const char *))
{
	return function("tail");
}

OWN int by_pointer(int (*function)(int), int n)
{
	return function(n) + function(n + sink);
}

/* It leaves by a jump, and returns into the C library. */
OWN int compare(const void *left, const void *right)
{
	return strcmp(left, right);
}

/* At -O0 there is no room for a jump between these calls, and no-ops lie on some ways only. */
OWN void cramped(int n)
{
	for (int i = 0; i < n; i++) {
		if (i & 1)
			rand();
		else if (i & 2)
			continue;
		getenv("A");
	}
	if (n > 2)
		srand(1);
}

OWN long system_call(long number)
{
	__asm__ volatile("syscall; nop" : "+a"(number) : : "rcx", "r11", "memory");
	return number;
}

static OWN int use_plugin(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);
	int result = ((int (*)(int))dlsym(plugin, "plugged"))(3);

	dlclose(plugin);
	return result;
}

OWN int shapes(int count, char **plugins)
{
	char words[][4] = {"c", "a", "b"};
	size_t sum = by_tail("four") + by_pointer_tail(strlen) + by_pointer_tail(by_tail);

	for (int n = 0; n < 8; n++) {
		sum += many_exits(n);
		cramped(n);
	}
	descend(3);
	sum += by_pointer(square, 2) + by_pointer(abs, -5) + (system_call(SYS_getppid) < 0);
	qsort(words, 3, sizeof(*words), compare);
	for (int i = 0; i < count; i++)
		sum += use_plugin(plugins[i]);
	return (int)sum;
}

int main(int argc, char **argv)
{
	printf("%d\n", shapes(argc - 1, argv + 1));
	return 0;
}
#endif
