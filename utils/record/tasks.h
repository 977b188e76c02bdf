/* The set of traced threads: finds new ones, notices their ends, and frees their rings. */
#pragma once

#include "utils/record/last_calls.h"
#include "utils/record/task.h"

struct tasks {
	struct arena *arena;
	struct workshop *shop;
	VECTOR(struct task *) by_ring; /* NULL where a ring is free */
	struct map spaces;             /* by serial number, to their addresses */
	struct last_calls last_calls;  /* of the program's own threads */
	int32_t program_pid;
	size_t count;
	uint64_t words_read;
	uint64_t next_foreign_check;
	uint32_t rings_announced;
	bool is_closing; /* a ring may still have its owner, and is not to be used again */
};

void tasks_deinit(struct tasks *tasks);

/* Takes in the threads that have claimed a ring since the last time. */
void tasks_adopt(struct tasks *tasks);
/* Only those of one process. While a ring is being read, a child could not learn of its fork. */
void tasks_adopt_threads(struct tasks *tasks, const struct address_space *space);
/* Sets `has_ended` where the thread is gone, and keeps the names and end times of the others. */
void tasks_check(struct tasks *tasks, uint64_t now);
void tasks_end_process(struct tasks *tasks, int32_t pid, uint64_t time);
/* Ends every task, alive or not, after what its ring holds now. No more are adopted. */
void tasks_close(struct tasks *tasks, uint64_t time);
/* For a task whose ring has been read to its end. */
void tasks_retire(struct tasks *tasks, struct task *task);
/* Gives the trace the latest end times of the threads that live on. */
void tasks_describe(struct tasks *tasks);
/* Lets readers see every event so far. */
void tasks_release_events(struct tasks *tasks);
/* The same, but for entries that are still likely to be replaced. */
void tasks_release_settled_events(struct tasks *tasks, uint64_t now);

/* Declares `item` as each in turn. Tasks may come and go meanwhile. */
#define for_each_task(item, tasks)                                      \
	for (size_t ring_ = 0; ring_ < (tasks)->by_ring.count; ring_++) \
		for (__auto_type item = (tasks)->by_ring.items[ring_]; item; (item) = NULL)
