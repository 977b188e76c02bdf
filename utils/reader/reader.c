#include "utils/reader/reader.h"

#include <time.h>

#include "utils/reader/merge.h"
#include "utils/reader/switches.h"

#define FOLLOW_PAUSE_NS 50000000

/* Tells the filter of the functions and threads from these on. */
static void introduce(const struct reader *reader, size_t function, size_t thread)
{
	const struct trace *trace = reader->trace;

	if (!reader->filter)
		return;
	for (; function < trace->functions.count; function++) {
		const struct trace_function *next = &trace->functions.items[function];

		filter_add_function(reader->filter, next, trace->modules.items[next->module].name);
	}
	for (; thread < trace->threads.count; thread++)
		filter_add_thread(reader->filter, &trace->threads.items[thread]);
}

struct error *reader_init(struct reader *reader, struct trace *trace,
			  const struct filter_rules *rules)
{
	*reader = (struct reader){.trace = trace};
	if (trace_has_only_counts(trace))
		return error_create(ERROR_UNSUPPORTED,
				    "%s was recorded with --count, so it has no times and no call "
				    "paths; use 'ftr report' or 'ftr dump --graphviz' without "
				    "filters, or record without --count",
				    trace->directory);
	if (!rules)
		return NULL;
	reader->filter = filter_create(rules, trace->start_time);
	introduce(reader, 0, 0);
	if (filter_has_switches(reader->filter))
		reader->switches = switch_scan_create(trace);
	return NULL;
}

void reader_deinit(struct reader *reader)
{
	switch_scan_destroy(TAKE(reader->switches));
	filter_destroy(TAKE(reader->filter));
}

struct error *reader_by_time(const struct reader *reader, batch_fn *take, void *context)
{
	struct tally tally = {0};
	struct pass pass;

	TRY(switches_catch_up(reader));
	pass_init(&pass, reader, &tally);
	pass.ahead = read_ahead_create(reader->trace);

	struct merge *merge = merge_create(&pass);
	merge_run(merge, take, context);
	merge_destroy(merge);
	pass_deinit(&pass);
	return tally_outcome(&tally);
}

static struct error *await_more(const struct reader *reader)
{
	size_t known_functions = reader->trace->functions.count;
	size_t known_threads = reader->trace->threads.count;

	nanosleep(&(struct timespec){.tv_nsec = FOLLOW_PAUSE_NS}, NULL);
	TRY(trace_refresh(reader->trace));
	introduce(reader, known_functions, known_threads);
	return NULL;
}

static struct error *follow(const struct reader *reader, struct pass *pass, struct merge *merge,
			    batch_fn *take, void *context)
{
	const struct batch no_events = {0};

	do {
		TRY(switches_catch_up(reader));
		merge_run(merge, take, context);
		if (pass_is_stopped(pass) || !reader->trace->is_live || !take(context, &no_events))
			break;
		TRY(await_more(reader));
	} while (take(context, &no_events));
	return NULL;
}

struct error *reader_follow(const struct reader *reader, batch_fn *take, void *context)
{
	struct reader unwatched = *reader;
	struct tally tally = {0};
	struct pass pass;

	/* The end is not known, so there is no fraction to tell. */
	unwatched.progress = NULL;
	pass_init(&pass, &unwatched, &tally);
	pass.ahead = read_ahead_create(reader->trace);
	pass.is_following = true;

	struct merge *merge = merge_create(&pass);
	struct error *error = follow(&unwatched, &pass, merge, take, context);
	merge_destroy(merge);
	pass_deinit(&pass);
	return error;
}
