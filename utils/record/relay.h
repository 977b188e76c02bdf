/*
 * The shell and others take ftr for the program. So a signal for ftr is passed on, unless its
 * sender has reached the program too, and ftr stops when the program does.
 *
 * Both stay in one process group, as the terminal and pipelines need. One witness is in that group
 * too. The other is outside, where only what goes to every process of a service reaches it.
 */
#pragma once

#include "utils/base/vector.h"
#include "utils/record/witness.h"

/* Why a stopped ftr must run though the program does not. It is asked in another process. */
struct demand {
	bool (*is_there)(const void *context); /* may be NULL */
	const void *context;
};

struct held_signal {
	siginfo_t info;
	uint64_t time;
};

struct relay {
	pid_t program;
	struct witness in_group;
	struct witness outside;
	VECTOR(struct held_signal) held; /* until it is clear who else got them */
	uint64_t heard_until;            /* the witnesses have reported all that came before */
};

/* The caller has blocked these signals. */
void relay_init(struct relay *relay, pid_t program, const sigset_t *signals, struct demand demand);
void relay_deinit(struct relay *relay);

/* These three go in this order: a sighting then never comes before ftr's own copy. */
void relay_listen(struct relay *relay, uint64_t now);
void relay_hold(struct relay *relay, const siginfo_t *info, uint64_t now);
void relay_pass_on(struct relay *relay);

/* Stops ftr until it gets SIGCONT, the program runs again, or there is a demand. */
void relay_stop_with_program(struct relay *relay, int number);

bool is_stop_signal(int number);
/* Stops ftr as this signal would if it were not blocked. */
void stop_by_signal(int number);
