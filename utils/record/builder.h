/*
 * Rebuilds call stacks from call records, whatever happened between them: tail calls, jumps,
 * exceptions, signal handlers and switches of fiber.
 */
#pragma once

#include "utils/record/task.h"

struct call_record {
	uint32_t definition;
	struct call_kind *kind;
	uint64_t slot;
	struct moment moment;
};

/*
 * Each returns false, having done nothing, if the record may be on a fiber that another thread ran
 * last. The other threads must then be read up to its time, and `others_are_read` set.
 */
bool build_entry(struct workshop *shop, struct task *task, const struct call_record *record);
bool build_exit(struct workshop *shop, struct task *task, const struct call_record *record);

/* The calls at this slot will have no exit record. */
void build_release(struct task *task, const struct call_record *record);

/* Makes this the stack that the task runs. */
void task_run_stack(struct workshop *shop, struct task *task, struct stack *stack, uint64_t time);
