/* The inside of the rules, for the files of this folder. */
#pragma once

#include <signal.h>
#include <string.h>

#include "utils/base/text.h"
#include "utils/filter/filter.h"
#include "utils/filter/pattern.h"
#include "utils/values/spec.h"

#define NO_DEPTH_LIMIT UINT32_MAX

enum action {
	ACTION_FILTER = 1 << 0,
	ACTION_NOTRACE = 1 << 1,
	ACTION_CALLER = 1 << 2,
	ACTION_HIDE = 1 << 3,
	ACTION_TRACE = 1 << 4,
	ACTION_DEPTH = 1 << 5,
	ACTION_TIME = 1 << 6,
	ACTION_SIZE = 1 << 7,
	ACTION_SWITCH = 1 << 8,
	ACTION_COLOR = 1 << 9,
	ACTION_BACKTRACE = 1 << 10,
	ACTION_RECOVER = 1 << 11,
	ACTION_VALUES = 1 << 12,
	ACTION_AUTO_ARGUMENTS = 1 << 13,
	ACTION_AUTO_RETVAL = 1 << 14,
	ACTION_READ = 1 << 15,
	ACTION_SNAPSHOT = 1 << 16,
	ACTION_PATCH = 1 << 17,
	ACTION_UNPATCH = 1 << 18,
	ACTION_KERNEL_FILTER = 1 << 19, /* -F with @kernel: it chooses among kernel calls only */

	ACTIONS_ON_EVENTS = (ACTION_COLOR - 1) | ACTION_KERNEL_FILTER,
	ACTIONS_OF_VIEWS = ACTION_COLOR | ACTION_BACKTRACE,
	ACTIONS_OF_RUNTIME = ACTION_RECOVER | ACTION_READ | ACTION_VALUES | ACTION_AUTO_ARGUMENTS |
			     ACTION_AUTO_RETVAL,
};

/* What one rule does to a call, or several rules together. A value counts if its flag is set. */
struct actions {
	uint32_t flags;
	uint32_t depth;
	uint64_t scopes; /* a bit for each rule that starts the count of depth anew */
	uint64_t time;
	uint64_t size;
	uint64_t snapshot_time;
	enum trace_switch change;
	enum trigger_color color;
};

enum comparison {
	COMPARISON_EQUAL,
	COMPARISON_UNEQUAL,
	COMPARISON_AT_MOST,
	COMPARISON_AT_LEAST,
	COMPARISON_LESS,
	COMPARISON_GREATER,
	COMPARISON_SHARES_BITS,
};

struct condition {
	unsigned int argument; /* from 1; 0 if there is no condition */
	enum comparison comparison;
	int64_t value;
};

/* One `PATTERN@item,item`. */
struct rule {
	enum rule_option option;
	char *text;
	struct pattern pattern;
	char *module; /* or NULL */
	struct actions actions;
	struct condition condition;
	struct value_specs specs;
	unsigned int counters;       /* a mask of COUNTER_BIT */
	uint64_t explicit_arguments; /* bit N: `specs` has argN */
};

struct range_end {
	uint64_t time;
	bool is_elapsed;
};

struct filter_rules {
	VECTOR(struct rule) functions;
	VECTOR(struct rule) locations;
	VECTOR(int32_t) tids;
	uint32_t all_actions; /* of every rule in `functions` */
	uint64_t all_scopes;
	bool has_conditions;
	bool has_signals;
	struct text description;

	uint32_t depth;
	uint64_t time;
	uint64_t size;
	struct range_end from;
	struct range_end to;
	uint8_t signals[NSIG]; /* enum trace_switch */
	bool no_libcall;
	bool no_event;
	bool start_off;
	bool auto_args;
	bool is_recording;
	struct kernel_filter kernel;
};

/* On failure, `bad_offset` is the place in `text` that is wrong. It always needs rule_deinit. */
MUST_CHECK struct error *rule_init(struct rule *rule, enum rule_option option, const char *text,
				   bool glob, size_t *bad_offset);
void rule_deinit(struct rule *rule);

/* True if the function is in its module, or it names none. */
bool rule_looks_in(const struct rule *rule, const struct function_names *function);
bool rule_matches(const struct rule *rule, const struct function_names *function);

/* Where both set a value, `later` wins. */
void actions_merge(struct actions *actions, const struct actions *later);
bool condition_holds(const struct condition *condition, int64_t argument, bool is_unsigned);

/* SWITCH_NONE if the word names no switch. */
enum trace_switch switch_named(const char *word);
/* Cuts the spaces off both ends, in place. */
char *trim(char *text);
