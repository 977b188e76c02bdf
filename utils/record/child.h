/* The traced program as a child of ftr: starts it, passes signals on, and reaps its descendants. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#include "utils/base/error.h"
#include "utils/base/vector.h"

struct child {
	pid_t pid;
	bool has_exited;
	bool has_no_descendants;
	int wait_status;
	struct rusage usage;

	sigset_t caught; /* blocked in ftr, and taken by child_next_signal */
	sigset_t old_mask;
	struct sigaction old_child_action;
};

/* Starts the program in a way of its own, as under an emulator. */
struct launcher {
	/* Runs in the child. Like execve, but returns errno. */
	int (*execute)(void *context, const char *path, char *const *argv,
		       char *const *environment);
	void *context;
};

struct launch {
	const char *path;
	char *const *argv;
	const string_vector *assignments; /* `NAME=value`, over ftr's own environment */
	bool without_randomization;
	/* May be NULL. The new process waits for it, and runs the program only if it succeeds. */
	struct error *(*prepare)(void *context, pid_t pid);
	void *context;
	const struct launcher *launcher; /* or NULL */
};

/* Takes over ftr's signals, and these others too (bit N - 1 for signal N). */
void child_init(struct child *child, uint64_t more_signals);
void child_deinit(struct child *child);

/* The program gets the descriptors, signal mask and dispositions that ftr was given. */
MUST_CHECK struct error *child_start(struct child *child, const struct launch *launch);

/* The pid of a process that has ended, or 0. */
pid_t child_reap(struct child *child);

/* False if none is pending. */
bool child_next_signal(const struct child *child, siginfo_t *info);
/* Sends it to the program, unless the terminal has done so already. */
void child_pass_signal(const struct child *child, const siginfo_t *info);
