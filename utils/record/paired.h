/*
 * Places the records of -finstrument-functions. Their slot is only the stack pointer: inlined
 * functions share their host's, and it may move between an entry and its exit.
 */
#pragma once

#include "utils/record/builder.h"
#include "utils/record/placement.h"

/* True if the entry comes from the same run of the same body as the innermost call. */
bool is_inlined_in_top(const struct stack *stack, const struct call_record *record);
struct place place_of_inlined_entry(const struct task *task, const struct call_record *record);

/* Its last frame is the one that ends. Without a stack if there is no such frame. */
struct place place_of_paired_exit(const struct sites *sites, const struct task *task,
				  const struct call_record *record);
