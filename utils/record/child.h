/* The traced program as a child of ftr: starts it, takes its signals, and waits for it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#include "utils/base/error.h"
#include "utils/base/vector.h"
#include "utils/record/relay.h"

struct child {
	pid_t pid;
	bool has_exited;
	bool is_interrupted; /* by Ctrl-C or the like, after the program's end */
	int wait_status;
	struct rusage usage;

	int stop_signal; /* 0 unless the program is stopped */
	bool has_shown_stop;
	uint64_t resume_time;

	struct relay relay;
	sigset_t caught; /* blocked in ftr, and taken by child_take_signals */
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
	struct demand demand;
};

/* Takes over all of ftr's signals. */
void child_init(struct child *child);
void child_deinit(struct child *child);

/* The program gets the descriptors, signal mask and dispositions that ftr was given. */
MUST_CHECK struct error *child_start(struct child *child, const struct launch *launch);

/* The pid of a process that has ended, or 0. */
pid_t child_reap(struct child *child);

/* True if the signal means something to ftr, and so is not for the program. */
typedef bool signal_taker(void *context, int number);
/* Passes on, in time, those that `take` leaves. It may be NULL. */
void child_take_signals(struct child *child, signal_taker *take, void *context);

/* Whether the program is stopped, and ftr should now stop too for the shell to notice. */
bool child_wants_stop(const struct child *child, uint64_t last_activity);
/* Returns when ftr is continued. */
void child_stop_too(struct child *child);
