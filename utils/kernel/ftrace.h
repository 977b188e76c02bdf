/* Kernel calls and tracepoints, from tracefs. */
#pragma once

#include <sys/types.h>

#include "utils/filter/rules.h"
#include "utils/kernel/lanes.h"
#include "utils/kernel/names.h"

#define NO_FUNCTION_GRAPH                                                                      \
	"this kernel lacks the function_graph tracer (CONFIG_FUNCTION_GRAPH_TRACER), so only " \
	"system calls can be traced; use -k, or boot a kernel that has it"

struct ftrace_request {
	unsigned int depth; /* 0 for no calls */
	uint64_t buffer_size;
	const char *tracepoints;
	bool match_glob;
	const struct filter_rules *rules;
};

struct ftrace_source;

/* Sets everything up, and traces nothing yet. */
MUST_CHECK struct error *ftrace_source_create(const struct ftrace_request *request,
					      struct kernel_names *names,
					      struct ftrace_source **source);
/* Puts back every setting. */
void ftrace_source_destroy(struct ftrace_source *source);

/* Traces this process and its descendants, and nothing else. */
MUST_CHECK struct error *ftrace_source_follow(struct ftrace_source *source, pid_t pid);

/* Moves what has come into the lanes, and returns the number of records. */
size_t ftrace_source_read(struct ftrace_source *source, struct lanes *lanes);
/* The records that the kernel has had no room for. */
uint64_t ftrace_source_losses(const struct ftrace_source *source);
/* In words, for `ftr info`. */
const char *ftrace_source_method(const struct ftrace_source *source);

/* Undoes what killed recorders have left behind. It costs next to nothing if there were none. */
void ftrace_clean_up(void);

/* Says why this user cannot trace the kernel, and what to do. */
MUST_CHECK struct error *ftrace_check(bool *has_graph);
/* Appends `system:name` for each tracepoint. */
MUST_CHECK struct error *ftrace_list_tracepoints(string_vector *names);
