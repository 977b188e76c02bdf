/* The lanes of all threads. The kernel knows a thread by its tid, and the trace by its index. */
#pragma once

#include "utils/base/map.h"
#include "utils/kernel/lane.h"

struct lanes {
	struct map by_tid;               /* to the address of the latest thread's lane */
	VECTOR(struct lane *) by_thread; /* NULL once the thread has ended */
	VECTOR(struct lane *) strays;    /* of threads that have made no traced call, or not yet */
	struct lane *last_found;
};

void lanes_deinit(struct lanes *lanes);

/* Makes one if there is none. */
struct lane *lanes_find(struct lanes *lanes, int32_t tid);

/* All that the kernel has told of times before `start_time` must be in the lanes already. */
void lanes_begin_thread(struct lanes *lanes, uint32_t thread, int32_t tid, uint64_t start_time);
void lanes_end_thread(struct lanes *lanes, uint32_t thread);

/* NULL for a thread that has none. */
static inline struct lane *lanes_of_thread(const struct lanes *lanes, uint32_t thread)
{
	return thread < lanes->by_thread.count ? lanes->by_thread.items[thread] : NULL;
}

/* Forgets what threads outside the trace did before this time. */
void lanes_drop_strays(struct lanes *lanes, uint64_t time);
