#include "utils/reader/switches.h"

#include "utils/reader/merge.h"

struct switch_scan {
	struct tally tally;
	struct pass pass;
	struct merge *merge;
};

struct switch_scan *switch_scan_create(struct trace *trace)
{
	struct switch_scan *scan = xcalloc(1, sizeof(*scan));

	pass_init(&scan->pass, &(struct reader){.trace = trace}, &scan->tally);
	scan->pass.is_following = true;
	scan->merge = merge_create(&scan->pass);
	return scan;
}

void switch_scan_destroy(struct switch_scan *scan)
{
	if (!scan)
		return;
	merge_destroy(scan->merge);
	pass_deinit(&scan->pass);
	free(scan);
}

static bool find_switches(void *filter, const struct batch *batch)
{
	filter_notice_switches(filter, batch->events, batch->count);
	return true;
}

struct error *switches_catch_up(const struct reader *reader)
{
	struct switch_scan *scan = reader->switches;

	if (!scan)
		return NULL;
	scan->tally.is_stopped = false;
	scan->tally.is_cancelled = false;
	scan->pass.progress = reader->progress;
	scan->pass.progress_context = reader->progress_context;
	merge_run(scan->merge, find_switches, reader->filter);
	return tally_outcome(&scan->tally);
}
