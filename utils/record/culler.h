/* --cull: finds the functions that are very hot and very short, and stops tracing them. */
#pragma once

#include "utils/base/vector.h"
#include "utils/trace/event.h"

struct sites;

/* A function's latest calls. */
struct heat {
	uint64_t since;
	uint64_t total_time;
	uint64_t calls;
	uint64_t open_calls;
	uint64_t culled_at; /* or 0 */
};

struct culler {
	struct sites *sites;
	VECTOR(struct heat) functions;
	uint64_t latest; /* of all the entries that have been kept */
	size_t culled_count;
	VECTOR(uint32_t) closing; /* the culled functions that may still have open calls */
};

/* When each of a stream's open calls began, plus its pauses. */
typedef VECTOR(uint64_t) start_vector;

void culler_deinit(struct culler *culler);

/* Drops the calls that began after their function was culled. Returns how many events are left. */
size_t culler_run(struct culler *culler, start_vector *starts, struct event *events, size_t count);
