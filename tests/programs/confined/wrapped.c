/*
 * wrapped data|code|name|exec|raw
 *
 * With -DLIBRARY, it is a library that replaces three of libc's functions by way of syscall().
 */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int mprotect(void *start, size_t size, int protection);
int prctl(int option, const char *argument);
extern int wrapped_calls;

#ifdef LIBRARY

int wrapped_calls;

int mprotect(void *start, size_t size, int protection)
{
	wrapped_calls++;
	return syscall(SYS_mprotect, start, size, protection);
}

int prctl(int option, const char *argument)
{
	wrapped_calls++;
	return syscall(SYS_prctl, option, argument, 0L, 0L, 0L);
}

int execve(const char *path, char *const argv[], char *const envp[])
{
	wrapped_calls++;
	return syscall(SYS_execve, path, argv, envp);
}

#else

enum {
	PAGE = 4096,
	READ = 1,
	READ_AND_RUN = 5,
	SET_NAME = 15,
};

static char data[PAGE] __attribute__((aligned(PAGE)));

static long call(const char *way, char **argv)
{
	if (!strcmp(way, "data"))
		return mprotect(data, PAGE, READ);
	if (!strcmp(way, "code"))
		return mprotect((void *)((uintptr_t)call & -PAGE), PAGE, READ_AND_RUN);
	if (!strcmp(way, "name"))
		return prctl(SET_NAME, "renamed");
	if (!strcmp(way, "exec"))
		return execve("/", argv, environ);
	return syscall(SYS_mprotect, data, PAGE, READ);
}

int main(int argc, char **argv)
{
	long result = call(argv[argc - 1], argv);

	printf("%ld %d\n", result, wrapped_calls);
	return 0;
}

#endif
