#include "utils/record/forks.h"

#include "utils/record/builder.h"

/* A fork that fails leaves a snapshot that nobody comes for. */
#define MOST_SNAPSHOTS 4096

static void forget(struct workshop *shop, struct fork_snapshot *snapshot)
{
	const struct fork_snapshot *last = vector_last(&shop->forks);

	vector_deinit(&snapshot->frames);
	memmove(snapshot, snapshot + 1, (last - snapshot) * sizeof(*snapshot));
	shop->forks.count--;
}

void forks_remember(struct workshop *shop, uint32_t serial, const struct stack *stack)
{
	struct fork_snapshot snapshot = {.serial = serial};

	if (shop->forks.count == MOST_SNAPSHOTS)
		forget(shop, shop->forks.items);
	for (size_t i = 0; stack && i < stack->frames.count; i++)
		vector_push(&snapshot.frames, stack->frames.items[i]);
	vector_push(&shop->forks, snapshot);
}

static void open_calls(struct workshop *shop, struct task *task, const frame_vector *frames)
{
	struct moment start = {.time = task->description.start_time};
	struct stack *home = task->home;

	vector_for_each(frame, frames) {
		task_run_stack(shop, task, home, start.time);
		stack_push(home, &shop->outlet, frame, &start, EVENT_INHERITED);
	}
	/* The fork came from a fiber. */
	if (frames->count && frames->items[0].slot - home->low >= home->high - home->low) {
		home->low = 0;
		home->high = 0;
		home->anchor = frames->items[0].slot;
	}
}

bool forks_inherit(struct workshop *shop, struct task *task)
{
	vector_for_each(snapshot, &shop->forks) {
		if (snapshot->serial != task->owner.fork)
			continue;
		open_calls(shop, task, &snapshot->frames);
		forget(shop, snapshot);
		return true;
	}
	return false;
}

void forks_deinit(struct workshop *shop)
{
	vector_for_each(snapshot, &shop->forks)
		vector_deinit(&snapshot->frames);
	vector_deinit(&shop->forks);
}
