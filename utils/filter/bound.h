/* The inside of the filter: the rules bound to one trace. For the files of this folder. */
#pragma once

#include "utils/filter/rule.h"

#define NEVER UINT64_MAX

/* The rules of one function that depend on its arguments. */
struct conditional_rules {
	struct signature *signature;
	VECTOR(const struct rule *) rules;
};

struct bound_function {
	uint32_t size;
	uint8_t origin;                        /* enum function_origin */
	bool is_plain;                         /* no rule touches its events */
	struct conditional_rules *conditional; /* or NULL */
	struct actions actions;                /* those that always apply */
};

enum rule_use {
	RULE_UNMATCHED,
	RULE_LACKS_ARGUMENTS,
	RULE_USED,
};

struct filter {
	const struct filter_rules *rules;
	VECTOR(struct bound_function) functions;
	VECTOR(bool) wanted_threads;
	VECTOR(int32_t) tids;
	uint64_t from;
	uint64_t to;

	VECTOR(uint64_t) toggles; /* the times when tracing went on or off, in order */
	uint64_t finish_time;     /* or NEVER */

	VECTOR(uint8_t) function_rule_uses; /* enum rule_use */
	VECTOR(uint8_t) location_rule_uses;
	bool saw_locations;
	bool hides_outside_calls;
};

/* The actions for this call. They are put in `room` if they depend on its arguments. */
const struct actions *bound_function_actions(const struct bound_function *function,
					     const struct event *entry, struct actions *room);

static inline bool has_tid(const int32_t *tids, size_t count, int32_t tid)
{
	for (size_t i = 0; i < count; i++) {
		if (tids[i] == tid)
			return true;
	}
	return false;
}
