/* What the kernel has told of one thread, waiting to join the thread's calls. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "utils/base/vector.h"

#define THREAD_NAME_SIZE 16

enum kernel_event_kind {
	KERNEL_BLOCKED,
	KERNEL_PREEMPTED,
	KERNEL_RUNNING,
	KERNEL_SYSCALL,
	KERNEL_OWN_SYSCALL, /* made by ftr's runtime */
	KERNEL_SYSCALL_END,
	KERNEL_CALL,
	KERNEL_RETURN,
	KERNEL_TRACEPOINT,
	KERNEL_GAP, /* it is the first to be heard of after a CPU's buffer ran over */
};

struct kernel_event {
	uint64_t time;
	char *text;     /* a tracepoint's fields, or NULL; the lane owns it */
	uint32_t name;  /* see names.h */
	uint32_t order; /* set by the lane */
	int16_t depth;  /* of a call or a return */
	uint8_t kind;
};

struct time_span {
	uint64_t from;
	uint64_t to;
};

struct lane {
	VECTOR(struct kernel_event) events; /* those before `first` are spent */
	size_t first;
	uint32_t next_order;
	bool needs_sorting; /* each CPU has a buffer of its own */
	int32_t tid;
	uint64_t last_time; /* of the last event that the thread's streams were given */
	VECTOR(struct time_span) excuses; /* when it was waiting for the recorder */
	uint64_t rename_time;             /* 0 unless `name` is news */
	char name[THREAD_NAME_SIZE];
};

void lane_deinit(struct lane *lane);

void lane_add(struct lane *lane, const struct kernel_event *event);

/* The events that are not spent, in the order of time. They last until the lane changes. */
struct kernel_event *lane_events(struct lane *lane, size_t *count);
void lane_spend(struct lane *lane, size_t count);
void lane_spend_before(struct lane *lane, uint64_t time);

/* Hands what happened from this time on to the next thread with the same id. */
void lane_move_since(struct lane *lane, uint64_t time, struct lane *successor);
