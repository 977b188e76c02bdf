/* Which of the kernel's tracepoints and functions the options name. */
#pragma once

#include "utils/kernel/ftrace.h"

/* Appends `system:name` for each that -E names. It is an error if a pattern matches none. */
MUST_CHECK struct error *choose_tracepoints(const struct ftrace_request *request,
					    string_vector *names);

/* Appends the functions or globs whose calls are traced: what -F names, or the system calls. */
MUST_CHECK struct error *choose_functions(const struct ftrace_request *request,
					  string_vector *names);
