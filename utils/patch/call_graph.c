#include "utils/patch/call_graph.h"

#define MOST_CALLERS_TO_SEARCH 256

static int compare_targets(const void *left, const void *right)
{
	return COMPARE(((const struct direct_call *)left)->target,
		       ((const struct direct_call *)right)->target);
}

void direct_calls_sort(direct_call_vector *calls)
{
	vector_sort(calls, compare_targets);
}

/* Searches from the callee outward, breadth first. */
bool direct_calls_lead_to(const direct_call_vector *calls, uint32_t from, uint32_t to)
{
	uint32_t callees[MOST_CALLERS_TO_SEARCH] = {to};
	size_t count = 1;

	for (size_t next = 0; next < count; next++) {
		for (size_t i = FIRST_WHERE(k, 0, calls->count,
					    calls->items[k].target >= callees[next]);
		     i < calls->count && calls->items[i].target == callees[next]; i++) {
			if (calls->items[i].source == from)
				return true;
			if (count < ARRAY_SIZE(callees))
				callees[count++] = calls->items[i].source;
		}
	}
	return false;
}
