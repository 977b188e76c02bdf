/* Finding a trace's functions by name, and saying where they are. */
#pragma once

#include "utils/trace/trace.h"

/* Takes a name as the views show it, or a symbol. The error names the nearest ones. */
MUST_CHECK struct error *function_find(const struct trace *trace, const char *name,
				       uint32_t *name_id);
/* The error for a function that the trace has but the filters let no call of through. */
MUST_CHECK struct error *function_not_called(const char *name);

/* The function named STUBS_SYMBOL, or NO_ID. */
uint32_t function_of_stubs(const struct trace *trace);
/* Fails unless the trace's calls have weights. `user` names what wants them. */
MUST_CHECK struct error *require_weights(const struct trace *trace, const char *user);

/* Where it was when its module was first loaded. */
uint64_t function_address(const struct trace *trace, uint32_t function);
/* Appends `file:line` between the two strings, or nothing if the place is not known. */
void text_location(struct text *out, const char *before, const struct trace_function *function,
		   const char *after);
/* Appends a pattern for -F and its like that matches this name alone. */
void text_name_pattern(struct text *out, const char *name, bool glob);
