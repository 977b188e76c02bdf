/* Starts a program under QEMU: ftr does so for the first, and the plugin for each exec. */
#pragma once

#include <limits.h>
#include <stdbool.h>

struct emulator_paths {
	char qemu[PATH_MAX];
	char plugin[PATH_MAX];
	char arena[32];
};

enum program_kind {
	PROGRAM_EMULATED, /* an x86-64 program, or a script for one */
	PROGRAM_FOREIGN,  /* for another CPU, unreadable, or with privileges of its own */
	PROGRAM_UNKNOWN,  /* not a program, as far as the kernel is concerned */
};

enum program_kind program_kind_of(const char *path);

/* Like execve for a PROGRAM_EMULATED, but returns errno. */
int emulator_execute(const struct emulator_paths *paths, const char *path, char *const *argv,
		     char *const *environment);
