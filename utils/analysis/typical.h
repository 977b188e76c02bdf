/*
 * Compares a slow call with a typical one: the mean of the function's outermost calls, leaving out
 * the listed ones that took longer than the mean of all.
 */
#pragma once

#include "utils/analysis/slowest.h"

/* A call is slow if it took this much longer than a typical one. */
#define SLOW_MIN_PERCENT 10
/* A callee is named if it explains this share of what the call took too long. */
#define EXCESS_MIN_PERCENT 5

struct typical {
	struct call_graph sums; /* divide by the root's calls */
	bool is_known;          /* there is more than one call to learn from */
};

void typical_init(struct typical *typical, const struct slowest *slowest, uint32_t name_id,
		  const struct reader *reader);
void typical_deinit(struct typical *typical);

/* One path within a slow call. The typical figures are 0 if none is known. */
struct excess {
	uint32_t function;
	uint32_t depth; /* 0 for the call itself */
	uint64_t time;
	uint64_t calls;
	uint64_t typical_time;
	double typical_calls;
};

typedef VECTOR(struct excess) excess_list;

/*
 * Appends the call itself, and at most `limit` of the paths in it that took longer than is typical:
 * the worst ones, as a tree in preorder. If the call is not slow, they are those that took longest.
 * `call` comes from slowest_call_graph, and gets reordered.
 */
void typical_compare(const struct typical *typical, struct call_graph *call, size_t limit,
		     excess_list *excesses);
