/* What a trace says about itself, as lines of text. None of these reads its events. */
#pragma once

#include "utils/filter/filter.h"
#include "utils/trace/trace.h"

/* The machine, the process, and how the recording went. */
void summary_of_trace(const struct trace *trace, struct text *out);
/* One line for each thread that the filter wants. It may be NULL. */
void summary_of_tasks(const struct trace *trace, const struct filter *filter, struct text *out);
/* The functions, module by module. */
void summary_of_symbols(const struct trace *trace, struct text *out);
