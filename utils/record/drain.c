#include "utils/record/drain.h"

#include "utils/record/ring_reader.h"

/* After this many, more are likely to have come meanwhile. */
#define BUSY_WORDS 4096

/* The fiber that a thread is about to run may have come from any other. */
static void catch_up_others(struct tasks *tasks, const struct task *task, uint64_t time)
{
	tasks_adopt_threads(tasks, task->space);
	for_each_task(other, tasks) {
		if (other->space == task->space)
			drain_until(tasks, other, time);
	}
}

static enum ring_result take_turn(struct tasks *tasks, struct task *task, uint64_t time_limit,
				  uint64_t *next_time)
{
	uint64_t start = task->cursor.position;
	enum ring_result result;

	task->is_being_read = true;
	while ((result = read_ring(tasks->shop, task, time_limit, next_time)) ==
	       RING_NEEDS_OTHERS) {
		if (task->cursor.position - start > task->cursor.size) {
			result = RING_HAS_MORE;
			break;
		}
		catch_up_others(tasks, task, *next_time);
		task->others_are_read = true;
	}
	task->is_being_read = false;
	tasks->words_read += task->cursor.position - start;
	return result;
}

void drain_until(struct tasks *tasks, struct task *task, uint64_t time)
{
	uint64_t next_time;

	while (!task->is_being_read && take_turn(tasks, task, time, &next_time) == RING_HAS_MORE)
		continue;
}

/* Its children may still need its record of their fork. */
static void retire(struct tasks *tasks, struct task *task)
{
	tasks_adopt(tasks);
	tasks_retire(tasks, task);
}

bool drain_all(struct tasks *tasks)
{
	bool has_more = false;

	for_each_task(task, tasks) {
		bool had_ended = task->has_ended;
		uint64_t next_time;

		if (take_turn(tasks, task, NO_TIME_LIMIT, &next_time) != RING_EMPTY)
			has_more = true;
		else if (had_ended)
			retire(tasks, task);
	}
	return has_more;
}

static struct task *find_next_switch(struct tasks *tasks)
{
	struct task *earliest = NULL;
	uint64_t earliest_time = NO_TIME_LIMIT;

	for_each_task(task, tasks) {
		if (task->cursor.switch_time < earliest_time) {
			earliest_time = task->cursor.switch_time;
			earliest = task;
		}
	}
	return earliest;
}

bool drain_in_order(struct tasks *tasks, uint64_t time)
{
	uint64_t words_read = tasks->words_read;

	for_each_task(task, tasks)
		ring_look_ahead(tasks->shop, &task->cursor, time);
	for (struct task *task; (task = find_next_switch(tasks));) {
		drain_until(tasks, task, task->cursor.switch_time);
		/* The filter must see a switch before later events, even a library call. */
		if (task->stack)
			outlet_release(&tasks->shop->outlet, &task->stack->stream);
		ring_look_ahead(tasks->shop, &task->cursor, time);
	}
	for_each_task(task, tasks) {
		bool had_ended = task->has_ended;
		uint64_t next_time;

		drain_until(tasks, task, time);
		if (had_ended && take_turn(tasks, task, time, &next_time) == RING_EMPTY)
			retire(tasks, task);
	}
	outlet_flush(&tasks->shop->outlet);
	return tasks->words_read - words_read >= BUSY_WORDS;
}
