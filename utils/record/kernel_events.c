#include "utils/record/kernel_events.h"

#include "utils/record/ring_reader.h"

/* How long a record may take from reading the clock to standing in its ring. */
#define RECORD_DELAY NS_PER_MS
/* The same, from a thread's start to its ring's announcement. */
#define ANNOUNCEMENT_DELAY (100 * NS_PER_MS)

static void add_to_stack(struct workshop *shop, struct task *task, enum seam_kind kind,
			 uint64_t time)
{
	struct stack *stack = task->stack ?: (task->has_calls ? NULL : task->home);
	struct seam seam = {.kind = kind, .thread = task->thread, .time = time};
	uint64_t last_time = outlet_weave(&shop->outlet, stack ? &stack->stream : NULL, &seam);

	task->cursor.time = MAX(task->cursor.time, last_time);
	if (stack)
		stack->last_time = MAX(stack->last_time, last_time);
}

void add_kernel_events_so_far(struct tasks *tasks, uint64_t now)
{
	struct workshop *shop = tasks->shop;

	for_each_task(task, tasks) {
		uint64_t horizon = now - RECORD_DELAY;
		uint64_t next_call = now;

		if (kernel_activity_next_time(shop->outlet.kernel, task->thread, horizon) >=
		    horizon)
			continue;
		/* What the kernel does in a pause is not the program's, once the pause is known. */
		if (LOAD(task->cursor.ring->is_pausing))
			continue;
		if (task->stack && outlet_awaits_change(&shop->outlet, &task->stack->stream, now))
			continue;
		if (read_ring(shop, task, 0, &next_call) != RING_HAS_MORE)
			add_to_stack(shop, task, SEAM_SO_FAR,
				     MIN(horizon, next_call - RECORD_DELAY));
	}
	kernel_activity_forget_others(shop->outlet.kernel, now - ANNOUNCEMENT_DELAY);
}

void add_last_kernel_events(struct workshop *shop, struct task *task)
{
	uint64_t now = monotonic_ns();

	if (kernel_activity_next_time(shop->outlet.kernel, task->thread, now) < now)
		add_to_stack(shop, task, SEAM_AT_END, now);
}
