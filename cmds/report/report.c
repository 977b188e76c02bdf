#include "cmds/report/report.h"

#include "cmds/command.h"
#include "cmds/message.h"
#include "cmds/pt_views.h"
#include "cmds/report/counters.h"
#include "utils/analysis/functions.h"

#define AVERAGE_FIELDS(of) \
	(FIELD_BIT(of##_AVG) | FIELD_BIT(of##_MIN) | FIELD_BIT(of##_MAX) | FIELD_BIT(of##_STDV))

#define PLACE_FIELDS (FIELD_BIT(REPORT_MODULE) | FIELD_BIT(REPORT_ADDRESS))
#define WEIGHT_FIELDS (FIELD_BIT(REPORT_INSTRUCTIONS) | FIELD_BIT(REPORT_BRANCHES))

uint32_t report_narrow_all(uint32_t fields, const struct trace *trace)
{
	if (__builtin_popcount(fields) != REPORT_FIELDS)
		return fields;
	return fields & ~PLACE_FIELDS & ~(trace_fact(trace, FACT_INSTRUCTIONS) ? 0 : WEIGHT_FIELDS);
}

static void narrow_all(struct report *report, const struct view *view)
{
	if (!report->by_task)
		report->fields = report_narrow_all(report->fields, view->reader.trace);
}

struct error *report_require_fields(uint32_t fields, const struct trace *trace)
{
	return fields & WEIGHT_FIELDS ? require_weights(trace, "counting instructions and branches")
				      : NULL;
}

static struct error *read_functions(const struct report *report, const struct reader *reader,
				    struct table *table)
{
	struct function_stats stats;

	TRY(report_require_fields(report->fields | report->keys.fields, reader->trace));
	function_stats_init(&stats, reader->trace,
			    fields_needs(report->set, report->fields | report->keys.fields));

	struct error *error = function_stats_read(&stats, reader);

	if (!error)
		table_init_functions(table, &stats);
	function_stats_deinit(&stats);
	return error;
}

static struct error *read_tasks(const struct reader *reader, struct table *table)
{
	struct task_stats stats;

	task_stats_init(&stats, reader->trace);

	struct error *error = task_stats_read(&stats, reader);

	if (!error)
		table_init_tasks(table, &stats);
	task_stats_deinit(&stats);
	return error;
}

static struct error *read_table(const struct report *report, const struct reader *reader,
				struct table *table)
{
	if (report->needs_scheduling && !trace_has_scheduling(reader->trace))
		say_warning(
			"on-cpu and off-cpu are empty, because %s has no scheduling events (%s)",
			reader->trace->directory,
			trace_fact(reader->trace, FACT_SCHEDULING) ?: "its source has none");
	return report->by_task ? read_tasks(reader, table) : read_functions(report, reader, table);
}

/* Leaves out the times that are there by default, and refuses those that were asked for. */
static struct error *fit_to_counts(struct report *report, const struct options *options,
				   const struct trace *trace)
{
	const uint32_t available = FIELD_BIT(REPORT_CALLS) | FIELD_BIT(REPORT_SIZE) | PLACE_FIELDS;
	const struct report_options *own = &options->report;

	if (!trace_has_only_counts(trace))
		return NULL;
	TRY(fields_parse(report->set, options->fields, FIELD_BIT(REPORT_CALLS), &report->fields));
	TRY(sort_keys_parse(report->set, options->sort ?: "call", "", &report->keys));
	if (options->fields && strcmp(options->fields, "all") == 0)
		report->fields &= available;
	if ((report->fields | report->keys.fields) & ~available || own->avg_total || own->avg_self)
		return error_create(
			ERROR_UNSUPPORTED,
			"%s was recorded with --count, so it has no times; its fields are "
			"call, size, module and addr",
			trace->directory);
	return NULL;
}

static bool has_culled(const struct table *table)
{
	vector_for_each(row, &table->rows)
		if (row->function && row->function->is_culled)
			return true;
	return false;
}

static void warn_of_cut_weights(const struct report *report, const struct options *options)
{
	bool has_range = false;

	vector_for_each(rule, &options->filter.texts)
		has_range |= rule->option == RULE_RANGE;
	if (has_range && !report->by_task && (report->fields & WEIGHT_FIELDS))
		say_warning("with -r, a call's instructions count only if it ends in the range; "
			    "'--sample 1i' counts those within it");
}

static struct error *show_table(struct view *view, void *context)
{
	struct report *report = context;
	AUTO_TABLE struct table table = {0};

	narrow_all(report, view);
	TRY(fit_to_counts(report, view->options, view->reader.trace));
	TRY(read_table(report, &view->reader, &table));
	warn_of_cut_weights(report, view->options);
	report->has_culled = has_culled(&table);
	table_sort(&table, &report->keys);
	report_print_table(report, &table, view->output);
	return report_append_counters(view, report);
}

static struct error *show_diff(struct view *view, void *context)
{
	const struct report_options *options = &view->options->report;
	struct report *report = context;
	AUTO_TABLE struct table base = {0};
	AUTO_TABLE struct table other = {0};
	const struct reader *other_reader;
	struct diff diff;

	narrow_all(report, view);
	if (!report->by_task && ((report->fields | report->keys.fields) & PLACE_FIELDS))
		return error_create(ERROR_USAGE,
				    "--diff pairs functions by name; leave out module and addr");
	TRY(view_open_other(view, options->diff, &other_reader));
	TRY(fit_to_counts(report, view->options, view->reader.trace));
	TRY(fit_to_counts(report, view->options, other_reader->trace));
	TRY(read_table(report, &view->reader, &base));
	TRY(read_table(report, other_reader, &other));
	report->has_culled = has_culled(&base) || has_culled(&other);
	diff_init(&diff, &base, &other, report->policy);
	diff_sort(&diff, &report->keys, (enum diff_column)options->sort_column);
	report_print_diff(report, &diff, view->reader.trace, other_reader->trace, view->output);
	diff_deinit(&diff);
	return NULL;
}

uint32_t report_function_fields(const struct options *options)
{
	uint32_t averages = (options->report.avg_total ? AVERAGE_FIELDS(REPORT_TOTAL) : 0) |
			    (options->report.avg_self ? AVERAGE_FIELDS(REPORT_SELF) : 0);

	return averages ?: REPORT_DEFAULTS;
}

static uint32_t default_fields(const struct options *options)
{
	uint32_t of_tasks = FIELD_BIT(TASK_TOTAL) | FIELD_BIT(TASK_SELF) | FIELD_BIT(TASK_CALLS);

	if (options->task)
		return options->report.diff ? of_tasks : of_tasks | FIELD_BIT(TASK_TID);
	return report_function_fields(options);
}

struct error *report_parse_sort(const struct options *options, const struct field_set *set,
				struct sort_keys *keys)
{
	const struct report_options *own = &options->report;
	bool by_average = set == &report_fields && (own->avg_total || own->avg_self);
	const char *sort = options->sort ?: (by_average ? "avg" : "total");

	return sort_keys_parse(set, sort, own->avg_self && !own->avg_total ? "self-" : "", keys);
}

static struct error *parse_request(const struct options *options, struct report *report)
{
	const struct report_options *own = &options->report;

	*report = (struct report){
		.set = options->task ? &task_fields : &report_fields,
		.by_task = options->task,
		/* `-f all` leaves those columns empty without a word. */
		.needs_scheduling =
			strstr(options->fields ?: "", "cpu") || strstr(options->sort ?: "", "cpu"),
		.srcline = options->srcline && !options->task,
	};
	if (own->histogram && (own->diff || options->task))
		return error_create(ERROR_USAGE, "--histogram does not go with %s; leave one out",
				    own->diff ? "--diff" : "--task");
	TRY(format_parse("report", options->format, &report->format));
	TRY(fields_parse(report->set, options->fields, default_fields(options), &report->fields));
	TRY(report_parse_sort(options, report->set, &report->keys));
	return diff_policy_parse(own->diff_policy, &report->policy);
}

struct error *report_check_options(const struct options *options)
{
	struct report report;

	if (options->topdown || options->report.counters)
		return report_check_counter_options(options);
	return parse_request(options, &report);
}

int command_report(const struct options *options)
{
	if (options->topdown || options->report.counters)
		return report_counters(options);

	if (options->pt.sample)
		return pt_report_samples(options);

	struct report report;
	struct error *error = parse_request(options, &report);

	if (error)
		return exit_status_of(error);
	if (options->report.histogram)
		return view_run(options, report_show_histogram, &report);

	view_fn *show = options->report.diff ? show_diff : show_table;

	return options->task ? view_run(options, show, &report)
			     : view_run_on_counts_too(options, show, &report);
}
