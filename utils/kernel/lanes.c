#include "utils/kernel/lanes.h"

static struct lane *latest_lane(const struct lanes *lanes, int32_t tid)
{
	const uint64_t *found = map_find(&lanes->by_tid, tid);

	return found ? (struct lane *)(uintptr_t)*found : NULL;
}

static struct lane *create_lane(struct lanes *lanes, int32_t tid)
{
	struct lane *lane = xcalloc(1, sizeof(*lane));

	lane->tid = tid;
	map_set(&lanes->by_tid, tid, (uintptr_t)lane);
	lanes->last_found = lane;
	return lane;
}

static void destroy_lane(struct lanes *lanes, struct lane *lane)
{
	if (!lane)
		return;
	if (latest_lane(lanes, lane->tid) == lane)
		map_remove(&lanes->by_tid, lane->tid);
	lanes->last_found = NULL;
	lane_deinit(lane);
	free(lane);
}

void lanes_deinit(struct lanes *lanes)
{
	vector_for_each(lane, &lanes->by_thread)
		destroy_lane(lanes, *lane);
	vector_for_each(lane, &lanes->strays)
		destroy_lane(lanes, *lane);
	vector_deinit(&lanes->by_thread);
	vector_deinit(&lanes->strays);
	map_deinit(&lanes->by_tid);
}

struct lane *lanes_find(struct lanes *lanes, int32_t tid)
{
	if (!lanes->last_found || lanes->last_found->tid != tid)
		lanes->last_found = latest_lane(lanes, tid);
	if (!lanes->last_found)
		vector_push(&lanes->strays, create_lane(lanes, tid));
	return lanes->last_found;
}

void lanes_begin_thread(struct lanes *lanes, uint32_t thread, int32_t tid, uint64_t start_time)
{
	struct lane *earlier = latest_lane(lanes, tid);
	struct lane *successor = create_lane(lanes, tid);

	if (earlier)
		lane_move_since(earlier, start_time, successor);
	successor->last_time = start_time;
	vector_extend_to(&lanes->by_thread, (size_t)thread + 1);
	lanes->by_thread.items[thread] = successor;
}

void lanes_end_thread(struct lanes *lanes, uint32_t thread)
{
	if (thread < lanes->by_thread.count)
		destroy_lane(lanes, TAKE(lanes->by_thread.items[thread]));
}

void lanes_drop_strays(struct lanes *lanes, uint64_t time)
{
	size_t kept = 0;

	vector_for_each(stray, &lanes->strays) {
		struct lane *lane = *stray;

		lane_spend_before(lane, time);
		if (lane->first < lane->events.count || lane->rename_time >= time)
			lanes->strays.items[kept++] = lane;
		else
			destroy_lane(lanes, lane);
	}
	lanes->strays.count = kept;
}
