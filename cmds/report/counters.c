#include "cmds/report/counters.h"

#include <math.h>

#include "cmds/message.h"

static struct error *read_rows(const struct view *view, unsigned int sources,
			       const struct sort_keys *keys, counter_rows *rows)
{
	struct counter_stats *stats = counter_stats_create(view->reader.trace);
	struct error *error = reader_by_stream(&view->reader, counter_stats_add, stats);

	if (!error)
		counter_stats_rows(stats, sources, rows);
	counter_stats_destroy(stats);
	counter_rows_sort(rows, keys);
	return error;
}

/* A sheet has the same columns whether or not anything went amiss. */
static uint32_t usual_fields(const struct report *report, const counter_rows *rows)
{
	uint32_t fields = FIELD_BIT(COUNTER_TOTAL) | FIELD_BIT(COUNTER_CALLS);

	if (report->format != FORMAT_NORMAL)
		fields |= FIELD_BIT(COUNTER_MISSING) | FIELD_BIT(COUNTER_COVERAGE);
	vector_for_each(row, rows) {
		for (enum counter_source source = 0; source < COUNTER_SOURCES; source++) {
			if (row->sources & COUNTER_BIT(source))
				fields |= counter_source_fields(source);
		}
		if (row->figures[COUNTER_MISSING] > 0)
			fields |= FIELD_BIT(COUNTER_MISSING);
		if (row->figures[COUNTER_COVERAGE] < 100)
			fields |= FIELD_BIT(COUNTER_COVERAGE);
	}
	return fields;
}

static const char *cell_of(const struct counter_row *row, enum counter_field field,
			   struct text *cell)
{
	bool may_shrink = FIELD_BIT(field) & counter_source_fields(COUNTERS_STATM);

	cell->length = 0;
	if (!isnan(row->figures[field]))
		text_counter_figure(cell, field, row->figures[field], may_shrink);
	return text_string(cell);
}

static struct table_row named_row(const struct counter_row *row)
{
	return (struct table_row){.name = row->function->name, .function = row->function};
}

static void print_text(const struct report *report, const counter_rows *rows, struct output *output)
{
	AUTO_TEXT struct text cell = {0};
	unsigned int widths[MAX_FIELDS] = {0};

	fields_for_each(i, report->fields) {
		const struct field *field = &counter_fields.fields[i];

		widths[i] = MAX(field->width, strlen(field->title));
		vector_for_each(row, rows)
			widths[i] = MAX(widths[i], strlen(cell_of(row, i, &cell)));
	}
	report_put_header(report, widths, "", "  ", &output->text);
	vector_for_each(row, rows) {
		struct table_row named = named_row(row);

		fields_for_each(i, report->fields)
			text_printf(&output->text, "  %*s", (int)widths[i], cell_of(row, i, &cell));
		text_puts(&output->text, "  ");
		report_put_name(report, &named, &output->text);
		output_pump(output);
	}
}

static void print_sheet(const struct report *report, const counter_rows *rows,
			struct output *output)
{
	struct sheet sheet;

	report_begin_sheet(report, output, &sheet);
	fields_for_each(i, report->fields)
		sheet_column(&sheet, counter_fields.fields[i].name, "");
	report_name_columns(report, &sheet);
	vector_for_each(row, rows) {
		struct table_row named = named_row(row);

		fields_for_each(i, report->fields) {
			if (counter_fields.fields[i].type == FIELD_PERCENT || i == COUNTER_IPC ||
			    isnan(row->figures[i]))
				sheet_percent(&sheet, row->figures[i]);
			else
				sheet_change(&sheet, FIELD_NUMBER, llround(row->figures[i]));
		}
		report_name_cells(report, &named, &sheet);
	}
	sheet_end(&sheet);
}

static struct error *check_trace(const struct trace *trace, const struct options *options)
{
	const char *recorded = trace_fact(trace, FACT_COUNTERS) ?: "";
	const char *topdown = options->topdown == 2 ? "topdown=2" : "topdown";

	if (options->topdown && !strstr(recorded, topdown))
		return error_create(
			ERROR_USAGE, "%s has no top-down figures%s; record with --%s -F FUNC",
			trace->directory, options->topdown == 2 ? " of level 2" : "", topdown);
	if (!*recorded)
		return error_create(
			ERROR_USAGE,
			"%s has no counters; record with -T FUNC@read=page-fault or the "
			"like",
			trace->directory);
	return NULL;
}

static struct error *print_rows(struct view *view, struct report *report, const counter_rows *rows)
{
	const struct options *options = view->options;

	TRY(fields_parse(report->set, options->fields, usual_fields(report, rows),
			 &report->fields));
	if (report->format != FORMAT_NORMAL)
		print_sheet(report, rows, view->output);
	else if (options->topdown && !options->fields)
		report_print_topdown(report, rows, view->output);
	else
		print_text(report, rows, view->output);
	if (!rows->count)
		say_warning("no call that is shown has readings");
	return NULL;
}

static struct error *show_counters(struct view *view, void *context)
{
	struct report *report = context;
	const struct options *options = view->options;
	unsigned int sources =
		options->topdown && !options->report.counters ? TOPDOWN_SOURCES : ~0U;
	counter_rows rows = {0};

	TRY(check_trace(view->reader.trace, options));

	struct error *error =
		read_rows(view, sources, &report->keys, &rows) ?: print_rows(view, report, &rows);

	vector_deinit(&rows);
	return error;
}

static struct error *parse_request(const struct options *options, struct report *report)
{
	*report = (struct report){.set = &counter_fields, .srcline = options->srcline};
	if (options->task || options->report.diff || options->report.histogram)
		return error_create(
			ERROR_USAGE,
			"--%s does not go with --task, --diff or --histogram; leave one "
			"out, and choose threads with --tid",
			options->topdown ? "topdown" : "counters");
	TRY(format_parse("report", options->format, &report->format));
	TRY(fields_parse(report->set, options->fields, 0, &report->fields));
	return sort_keys_parse(report->set, options->sort ?: "total", "", &report->keys);
}

struct error *report_check_counter_options(const struct options *options)
{
	struct report report;

	return parse_request(options, &report);
}

int report_counters(const struct options *options)
{
	struct report report;
	struct error *error = parse_request(options, &report);

	return error ? exit_status_of(error) : view_run(options, show_counters, &report);
}

struct error *report_append_counters(struct view *view, const struct report *usual)
{
	struct report report = {.set = &counter_fields, .srcline = usual->srcline};
	const struct sort_keys by_time = {.keys = {COUNTER_TOTAL}, .count = 1};
	counter_rows rows = {0};

	if (!trace_fact(view->reader.trace, FACT_COUNTERS) || usual->format != FORMAT_NORMAL ||
	    usual->by_task || view->options->fields)
		return NULL;
	TRY(read_rows(view, ~TOPDOWN_SOURCES, &by_time, &rows));
	if (rows.count) {
		report.fields = usual_fields(&report, &rows);
		text_putc(&view->output->text, '\n');
		print_text(&report, &rows, view->output);
	}
	vector_deinit(&rows);
	return NULL;
}
