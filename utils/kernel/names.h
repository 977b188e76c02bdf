/* The names in kernel events. Each becomes a function of the trace when it is first shown. */
#pragma once

#include "utils/base/vector.h"
#include "utils/trace/metadata.h"

/* Adds the function to the trace and the filter, and returns its id. It may keep the strings. */
typedef uint32_t function_adder(void *context, const struct trace_function *function,
				const char *module);

enum {
	NAME_BLOCKED,
	NAME_PREEMPTED,
};

struct kernel_name {
	char *text;
	enum function_origin origin;
	uint32_t functions[2]; /* inside and outside the program's calls; NO_ID at first */
};

struct kernel_names {
	VECTOR(struct kernel_name) all;
	function_adder *add;
	void *context;
};

void kernel_names_init(struct kernel_names *names, function_adder *add, void *context);
void kernel_names_deinit(struct kernel_names *names);

/* Takes over the text, and returns the name's number. */
uint32_t kernel_names_add(struct kernel_names *names, char *text, enum function_origin origin);
uint32_t kernel_names_function(struct kernel_names *names, uint32_t number, bool is_outside);
