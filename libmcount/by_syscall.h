/*
 * What stands in for syscall() with these numbers. Each goes on to the real syscall(), and never to
 * the function of that name: another library may have written that one with syscall().
 */
#pragma once

#include <stddef.h>

long execve_by_syscall(long number, const char *path, char *const argv[], char *const envp[]);
long mlockall_by_syscall(long number, int flags);
