/*
 * Rebuilds call stacks from call records, whatever happened between them: tail calls, jumps,
 * exceptions, signal handlers and switches of fiber.
 */
#pragma once

#include "utils/record/task.h"

struct call_record {
	uint32_t site;
	struct resolved_site *resolved;
	struct resolved_caller caller; /* of an entry */
	uint32_t flags;                /* those of the site and of this call */
	bool is_chained;               /* see NOTE_CHAIN */
	uint64_t slot;
	struct moment moment;
};

/*
 * Each returns false, having done nothing, if the record may be on a fiber that another thread ran
 * last. The other threads must then be read up to its time, and `others_are_read` set.
 */
bool build_entry(struct workshop *shop, struct task *task, struct call_record *record);
bool build_exit(struct workshop *shop, struct task *task, const struct call_record *record);

/* The innermost call at this slot has jumped to another function. */
void build_tail(struct task *task, uint64_t slot);

/* Marks the pauses that the task has made since its last call record. */
void task_mark_pauses(struct workshop *shop, struct task *task);

/* Makes this the stack that the task runs. */
void task_run_stack(struct workshop *shop, struct task *task, struct stack *stack, uint64_t time);
