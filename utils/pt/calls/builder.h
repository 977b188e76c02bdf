/* Turns the steps of each thread into entries, exits with weights, and marks. */
#pragma once

#include "utils/pt/decode/flow.h"

/* The most that a listener is given. */
#define CALL_EVENTS_AT_ONCE 256

/* What ftr's hooks, which make no events, have recorded. Each is told when the hook is over. */
enum hook_notice {
	NOTICE_LIBRARY_CALL,        /* the next entry */
	NOTICE_HIDDEN_LIBRARY_CALL, /* one that ended in the runtime's stand-in */
	NOTICE_PAIRED_ENTRY,        /* -finstrument-functions */
	NOTICE_PAIRED_EXIT,
};

struct sighting {
	const struct step *step;
	const struct packet_buffer *buffer;
	const struct code_function *function; /* that a run counts for, which may be a stub */
	uint64_t duration;                    /* of a run */
};

/* Threads are numbered as in the recording. */
struct call_listener {
	void *context;
	/* The id for a function's events. It is asked once for each function. */
	uint32_t (*identify)(void *context, const struct code_function *function);
	/* The events are of one thread. They and their payloads last until it returns. */
	void (*take)(void *context, const struct event *events, size_t count);
	/* Optional: a step outside ftr's hooks, after the entries that lead to it, before exits. */
	void (*observe)(void *context, const struct sighting *seen);
	/* Optional. */
	void (*notice_hook)(void *context, uint32_t thread, enum hook_notice notice, uint64_t time);
};

struct call_builder;

/* It borrows the walk's recording and blocks. */
struct call_builder *call_builder_create(const struct walk_settings *walk,
					 const struct call_listener *listener);
void call_builder_destroy(struct call_builder *builder);

void call_builder_take(struct call_builder *builder, const struct step_batch *batch);
/* Ends the calls that a thread has left open, and returns the time of its last event. */
uint64_t call_builder_finish(struct call_builder *builder, uint32_t thread);

struct pt_totals {
	uint64_t instructions;
	uint64_t branches;
	uint64_t gaps;
};

/* The counts are those of the calls that have ended. */
struct pt_totals call_builder_totals(const struct call_builder *builder);
