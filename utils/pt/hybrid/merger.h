/*
 * Makes one tree of the calls in the packets and those that libmcount recorded.
 *
 * Both saw a thread's calls in the same order, so each call in the packets that ran a hook claims
 * the first recorded call that fits, and takes its name and its values. Times decide only where the
 * packets have a hole: recorded calls from then, like those that were inlined, stand by themselves.
 */
#pragma once

#include "utils/pt/calls/builder.h"
#include "utils/pt/hybrid/skeleton.h"

struct merger;

typedef void event_fn(void *context, const struct event *event);

/* The skeleton's functions keep their ids. Threads are numbered as for the packets. */
struct merger *merger_create(struct skeleton *skeleton, size_t thread_count, event_fn *emit,
			     void *context);
void merger_destroy(struct merger *merger);

/* Gives a thread the calls of one of the skeleton's. */
void merger_assign(struct merger *merger, uint32_t thread, uint32_t skeleton_thread);
void merger_add_function(struct merger *merger, uint32_t id, const struct trace_function *function,
			 const char *module_name);

void merger_take(struct merger *merger, const struct event *event);
void merger_notice(struct merger *merger, uint32_t id, enum hook_notice notice, uint64_t time);
/* Passes on the recorded calls that are left, and returns the time of the last event. */
uint64_t merger_finish(struct merger *merger, uint32_t thread);
