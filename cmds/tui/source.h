/* Where a function is defined, and opening that in an editor. */
#pragma once

#include "utils/trace/trace.h"

/* Takes the place from the trace, or else from the module's file if that has not changed. */
MUST_CHECK struct error *source_find(const struct trace *trace, uint32_t function,
				     struct text *file, uint32_t *line);
/* Lends the editor the terminal until it ends. */
MUST_CHECK struct error *source_edit(const struct trace *trace, uint32_t function);
