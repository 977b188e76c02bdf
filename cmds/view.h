/* What every command that reads a trace does before and after its own work. */
#pragma once

#include "cmds/options.h"
#include "utils/base/output.h"
#include "utils/reader/reader.h"

struct view {
	const struct options *options;
	struct reader reader;  /* with the user's filters and a progress line */
	struct output *output; /* the -o file, the pager or stdout */
};

typedef struct error *view_fn(struct view *view, void *context);

/*
 * Opens the trace and runs `show`. Then ends the output, warns of patterns that match nothing and
 * of every loss in the trace, and returns the exit status.
 */
int view_run(const struct options *options, view_fn *show, void *context);
/* The same, for a view that can do with the edges of a trace that has only counts. */
int view_run_on_counts_too(const struct options *options, view_fn *show, void *context);

/* Opens a second trace with the same filters. It is warned of and closed with the first. */
MUST_CHECK struct error *view_open_other(struct view *view, const char *directory,
					 const struct reader **reader);
