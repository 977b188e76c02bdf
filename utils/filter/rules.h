/* What the user asked to keep, drop and capture, parsed and checked but not yet tied to a trace. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "utils/base/error.h"
#include "utils/base/vector.h"

enum rule_option {
	RULE_FILTER,   /* -F */
	RULE_NOTRACE,  /* -N */
	RULE_CALLER,   /* -C */
	RULE_HIDE,     /* -H */
	RULE_TRIGGER,  /* -T */
	RULE_ARGUMENT, /* -A */
	RULE_RETVAL,   /* -R */
	RULE_PATCH,    /* -P */
	RULE_UNPATCH,  /* -U */
	RULE_LOCATION, /* -L */
	RULE_DEPTH,    /* -D */
	RULE_TIME,     /* -t */
	RULE_SIZE,     /* -Z */
	RULE_TID,      /* --tid */
	RULE_RANGE,    /* -r */
	RULE_SIGNAL,   /* --signal */
	RULE_SNAPSHOT, /* --snapshot-on */
};

#define RULE_BIT(option) (1U << (option))

/* One option as it was typed. */
struct rule_text {
	enum rule_option option;
	const char *text;
	const char *origin; /* `file:line` for messages, or NULL on the command line */
};

/* Which of the calls and events that are not the program's own are kept. */
struct kernel_filter {
	int64_t depth; /* -K; 0 for any */
	bool only;     /* --kernel-only */
	bool full;     /* --kernel-full */
	bool event_full;
	bool no_sched;
	bool no_preemption;
};

struct filter_options {
	VECTOR(struct rule_text) texts; /* in command-line order */
	bool match_glob;
	bool no_libcall;
	bool no_event;
	bool start_off; /* --trace=off */
	bool auto_args;
	struct kernel_filter kernel;
	bool is_recording; /* keeps what only views hide, and the tracepoints that -E asked for */
	/* The recorder has applied them, as in `live`: only color and backtrace are left to do. */
	bool already_applied;
	/* Keep every call, with the values that the rules ask for or depend on. */
	bool only_values;
};

/* The first of these options that was typed, or NULL. Bit N stands for enum rule_option N. */
const struct rule_text *filter_options_find(const struct filter_options *options, uint32_t wanted);
/* `-F`, `--tid`. */
const char *rule_option_name(enum rule_option option);

struct filter_rules;

MUST_CHECK struct error *filter_rules_create(const struct filter_options *options,
					     struct filter_rules **rules);
void filter_rules_destroy(struct filter_rules *rules);

/* The options that can drop calls, as they were typed. Empty if there are none. */
const char *filter_rules_description(const struct filter_rules *rules);

/* A function as patterns see it. */
struct function_names {
	const char *symbol;
	const char *name;     /* demangled */
	const char *module;   /* the file's name, without directory */
	bool is_library_call; /* for `@plt` */
};

struct value_specs;

/* What the runtime must do for one function. */
struct function_wishes {
	bool auto_arguments; /* take them from DWARF or a built-in prototype */
	bool auto_retval;
};

bool filter_rules_capture_values(const struct filter_rules *rules);
/* True if the rules capture values, so that functions need a plan each. */
bool filter_rules_have_wishes(const struct filter_rules *rules);
/* Explicit -A, -R and -T items for the function are appended to `specs`, in order. */
struct function_wishes filter_rules_wishes(const struct filter_rules *rules,
					   const struct function_names *function,
					   struct value_specs *specs);

/* True if there is a `-F PATTERN@kernel`, and if one of them matches this name. */
bool filter_rules_choose_kernel(const struct filter_rules *rules);
bool filter_rules_choose_kernel_function(const struct filter_rules *rules, const char *name);
/* True if there is an -F, so that calls are kept only inside the functions that it selects. */
bool filter_rules_have_selection(const struct filter_rules *rules);
bool filter_rules_select(const struct filter_rules *rules, const struct function_names *function);

/* True if a rule looks at source locations. */
bool filter_rules_need_locations(const struct filter_rules *rules);
/* The enum trace_switch that --signal gives this signal. */
int filter_rules_signal_switch(const struct filter_rules *rules, int signal);

/* Finds the patterns that match none of the functions it is shown, and the nearest names. */
struct pattern_audit;

struct pattern_audit *pattern_audit_create(const struct filter_rules *rules);
void pattern_audit_destroy(struct pattern_audit *audit);
/* Returns false once every pattern has matched, when the rest need not be shown. */
bool pattern_audit_see(struct pattern_audit *audit, const struct function_names *function);
/* Appends one sentence for each such pattern, for the caller to free. */
void pattern_audit_describe(const struct pattern_audit *audit, string_vector *sentences);
