/* Where a command's output goes: the -o file, a pager or stdout. */
#pragma once

#include "cmds/options.h"
#include "cmds/pager.h"
#include "cmds/progress.h"
#include "utils/base/output.h"

/* It must stay where it is from init to finish. */
struct destination {
	struct output output;
	struct progress progress; /* gives way when output may reach the same screen */
	struct pager pager;       /* started by the first output */
	bool wants_pager;
	int file; /* or -1 */
};

/* On failure there is nothing to finish. */
MUST_CHECK struct error *destination_init(struct destination *destination,
					  const struct options *options);
/*
 * Ends the output and waits for the pager. Returns `error`, which is how the writing went, or else
 * its own. A reader that has left early, as `head` does, is no error.
 */
MUST_CHECK struct error *destination_finish(struct destination *destination, struct error *error);
