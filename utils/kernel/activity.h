/*
 * What the kernel does for a traced program: scheduling, kernel calls and tracepoints, as events to
 * put between those of each thread.
 *
 * The kernel has stored an event before its thread is back in the program. So whatever belongs
 * before a record that the recorder has read is there to be fetched, and nobody waits.
 */
#pragma once

#include "utils/filter/rules.h"
#include "utils/kernel/settings.h"
#include "utils/kernel/weaver.h"
#include "utils/trace/writer.h"

struct kernel_activity;

struct kernel_request {
	const struct kernel_settings *settings;
	const struct filter_options *options;
	const struct filter_rules *rules;
	function_adder *add_function;
	void *context;
};

/* It goes on without scheduling where that is forbidden, but not without what was asked for. */
MUST_CHECK struct error *kernel_activity_create(const struct kernel_request *request,
						struct kernel_activity **activity);
/* Puts back what was changed in the kernel. */
void kernel_activity_destroy(struct kernel_activity *activity);

/* If so, the program's process must be given to kernel_activity_follow before its exec. */
bool kernel_activity_needs_pid(const struct kernel_activity *activity);
MUST_CHECK struct error *kernel_activity_follow(struct kernel_activity *activity, pid_t pid);

void kernel_activity_write_facts(const struct kernel_activity *activity,
				 struct trace_writer *writer);
void kernel_activity_count_losses(const struct kernel_activity *activity,
				  struct trace_status *status);

/* Empties the kernel's buffers. True if they are filling fast. */
bool kernel_activity_poll(struct kernel_activity *activity);
/* Those of the program and its descendants, with the first. False if the kernel cannot tell. */
bool kernel_activity_count_execs(struct kernel_activity *activity, uint64_t *count);
/* Every thread that began before this time has been announced. */
void kernel_activity_forget_others(struct kernel_activity *activity, uint64_t time);

void kernel_activity_begin_thread(struct kernel_activity *activity, uint32_t thread, int32_t tid,
				  uint64_t time);
void kernel_activity_end_thread(struct kernel_activity *activity, uint32_t thread);
/* The name that the thread has taken since the last call, or NULL. */
const char *kernel_activity_take_name(struct kernel_activity *activity, uint32_t thread);
/* The thread was waiting for the recorder from this time until now. */
void kernel_activity_excuse(struct kernel_activity *activity, int32_t tid, uint64_t time);

/* The time of the thread's next kernel event before `horizon`, or a later time if it has none. */
uint64_t kernel_activity_next_time(struct kernel_activity *activity, uint32_t thread,
				   uint64_t horizon);
/* The events that go before the seam. They last until the next call. */
size_t kernel_activity_take(struct kernel_activity *activity, const struct seam *seam,
			    const struct event **events);
/* The thread's streams have been given an event of this time. */
void kernel_activity_pass(struct kernel_activity *activity, uint32_t thread, uint64_t time);
