#include "cmds/view.h"

#include "cmds/destination.h"
#include "cmds/message.h"
#include "utils/analysis/estimates.h"
#include "utils/analysis/rule_advice.h"

struct open_view {
	struct view view; /* first, so that a view leads back here */
	struct filter_rules *rules;
	struct reader other;
	struct estimates estimates[2]; /* of the two readers */
	struct destination destination;
	bool takes_counts;
};

static struct error *open_reader(struct open_view *open, const char *directory,
				 struct reader *reader)
{
	struct trace *trace;

	TRY(trace_open(directory, open->view.options->demangle, &trace));

	if (trace_has_only_counts(trace) && open->takes_counts) {
		*reader = (struct reader){.trace = trace};
		return NULL;
	}

	struct error *error = reader_init(reader, trace, open->rules);

	if (error) {
		trace_close(trace);
		*reader = (struct reader){0};
		return error;
	}
	reader->estimates = &open->estimates[reader == &open->other];
	reader->progress = progress_update;
	reader->progress_context = &open->destination.progress;
	return open->view.options->compensate ? reader_compensate(reader) : NULL;
}

static void close_reader(struct reader *reader)
{
	struct trace *trace = reader->trace;

	if (!trace)
		return;
	if (reader->estimates)
		estimates_deinit(reader->estimates);
	reader_deinit(reader);
	trace_close(trace);
}

struct error *view_open_other(struct view *view, const char *directory,
			      const struct reader **reader)
{
	struct open_view *open = (struct open_view *)view;

	TRY(open_reader(open, directory, &open->other));
	*reader = &open->other;
	return NULL;
}

static void warn_of_idle_rules(const struct open_view *open)
{
	string_vector sentences = {0};

	describe_idle_rules(open->rules, &open->view.reader, open->other.trace, &sentences);
	say_warnings(&sentences);
}

static void warn_of_missing_sources(const struct trace *trace)
{
	vector_for_each(function, &trace->functions)
		if (*function->file)
			return;
	if (trace->functions.count)
		say_warning(
			"the trace has no source lines; build the program with -g, and record it "
			"with --srcline");
}

static void warn_of_caveats(const struct reader *reader, bool with_name)
{
	const struct trace *trace = reader->trace;
	string_vector sentences = {0};

	trace_describe_caveats(trace, &sentences);
	if (reader->estimates)
		estimates_describe(reader->estimates, trace, &sentences);
	vector_for_each(sentence, &sentences)
		say_warning("%s%s%s", with_name ? trace->directory : "", with_name ? ": " : "",
			    *sentence);
	string_vector_deinit(&sentences);
}

/* Warnings come last: a pager would scroll them away, and a live trace grows while it is read. */
static struct error *open_and_show(struct open_view *open, view_fn *show, void *context)
{
	const struct options *options = open->view.options;

	TRY(filter_rules_create(&options->filter, &open->rules));
	TRY(open_reader(open, options_directory(options), &open->view.reader));
	TRY(destination_init(&open->destination, options));
	open->view.output = &open->destination.output;

	struct error *error = destination_finish(&open->destination, show(&open->view, context));

	if (!error && !options->filter.already_applied)
		warn_of_idle_rules(open);
	if (!error && options->srcline)
		warn_of_missing_sources(open->view.reader.trace);
	warn_of_caveats(&open->view.reader, open->other.trace);
	if (open->other.trace)
		warn_of_caveats(&open->other, true);
	return error;
}

static int run(const struct options *options, view_fn *show, void *context, bool takes_counts)
{
	struct open_view open = {.view.options = options, .takes_counts = takes_counts};
	int status = exit_status_of(open_and_show(&open, show, context));

	close_reader(&open.other);
	close_reader(&open.view.reader);
	filter_rules_destroy(open.rules);
	return status;
}

int view_run(const struct options *options, view_fn *show, void *context)
{
	return run(options, show, context, false);
}

int view_run_on_counts_too(const struct options *options, view_fn *show, void *context)
{
	const struct filter_options *filter = &options->filter;
	bool filters_calls = filter->texts.count || filter->no_libcall || filter->start_off;

	return run(options, show, context,
		   !options->compensate && (!filters_calls || filter->already_applied));
}
