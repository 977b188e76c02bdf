/*
 * A signal does not say whether it was sent to one process or to many. A witness is an idle child
 * of ftr that nobody has a reason to signal by itself: what it gets was sent to many.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct sighting {
	uint64_t time;      /* of the last */
	uint32_t unmatched; /* those that ftr has not yet had its own copy of */
};

struct witness {
	pid_t pid; /* 0 if there is none; it then sees nothing */
	int reports;
	struct sighting sightings[NSIG];
};

struct witness_role {
	bool leaves_group; /* and so misses what is sent to ftr's process group */
	/* May be NULL. Runs in the witness, 50 times a second. */
	void (*watch)(const void *context);
	const void *context;
};

/* The caller has blocked these signals. The witness dies with the calling thread. */
void witness_init(struct witness *witness, const sigset_t *signals,
		  const struct witness_role *role);
void witness_deinit(struct witness *witness);
/* Tells it of a child that has been waited for, which may be the witness. */
void witness_note_end(struct witness *witness, pid_t pid);

/* True if it has reported every signal so far. It is resumed if it is stopped. */
bool witness_is_idle(const struct witness *witness);
/* Adds its reports to `sightings`. */
void witness_listen(struct witness *witness, uint64_t now);
