/* `ftr report --histogram`: how the times of one function's calls are spread. */
#include <inttypes.h>

#include "cmds/report/report.h"
#include "utils/analysis/functions.h"
#include "utils/base/strings.h"
#include "utils/base/units.h"

#define MAX_BARS 24
#define BAR_WIDTH 50

static void put_summary(const struct spread *spread, struct text *out)
{
	const struct {
		const char *name;
		uint64_t value;
	} figures[] = {
		{"min", spread->min},
		{"p50", spread_percentile(spread, 50)},
		{"p90", spread_percentile(spread, 90)},
		{"p99", spread_percentile(spread, 99)},
		{"max", spread->max},
		{"avg", spread_mean(spread)},
	};

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		text_printf(out, "%s %s ", i ? "," : "#", figures[i].name);
		text_duration_short(out, figures[i].value);
	}
	text_putc(out, '\n');
}

static void put_bars(const histogram_bars *bars, struct text *out)
{
	uint64_t tallest = 1;

	vector_for_each(bar, bars)
		tallest = MAX(tallest, bar->count);
	text_puts(out, "        From       Below       Calls\n"
		       "  ==========  ==========  ==========\n");
	vector_for_each(bar, bars) {
		text_puts(out, "  ");
		text_duration(out, bar->from);
		text_puts(out, "  ");
		text_duration(out, bar->below);
		text_printf(out, "  %10" PRIu64 "%s", bar->count, bar->count ? "  " : "");
		/* Rounded up, so that a single slow call shows. */
		text_repeat(out, '#', (bar->count * BAR_WIDTH + tallest - 1) / tallest);
		text_putc(out, '\n');
	}
}

static void print_sheet(const histogram_bars *bars, enum text_format format, struct output *output)
{
	struct sheet sheet;

	sheet_begin(&sheet, output, format, "histogram");
	sheet_column(&sheet, "from", "");
	sheet_column(&sheet, "below", "");
	sheet_column(&sheet, "call", "");
	vector_for_each(bar, bars) {
		sheet_value(&sheet, FIELD_DURATION, bar->from);
		sheet_value(&sheet, FIELD_DURATION, bar->below);
		sheet_value(&sheet, FIELD_NUMBER, bar->count);
	}
	sheet_end(&sheet);
}

static struct error *print_histogram(const struct view *view, enum text_format format,
				     const struct function_stats *stats, uint32_t name_id)
{
	const struct report_options *options = &view->options->report;
	const struct function_spreads *spreads = &stats->spreads.items[name_id];
	const struct spread *spread = options->avg_self ? &spreads->self : &spreads->total;
	struct text *out = &view->output->text;
	histogram_bars bars = {0};

	if (!spread->count)
		return function_not_called(options->histogram);
	histogram_group(&spread->histogram, MAX_BARS, view->reader.trace->clock_step, &bars);
	if (format == FORMAT_NORMAL) {
		text_printf(out, "# %s time of %" PRIu64 " call%s of %s%s\n",
			    options->avg_self ? "Self" : "Total", spread->count,
			    plural(spread->count), options->histogram,
			    partial_mark(trace_function_named(view->reader.trace, name_id)));
		put_summary(spread, out);
		put_bars(&bars, out);
	} else {
		print_sheet(&bars, format, view->output);
	}
	vector_deinit(&bars);
	return NULL;
}

struct error *report_show_histogram(struct view *view, void *context)
{
	const struct report *report = context;
	struct function_stats stats;
	uint32_t name_id;

	TRY(function_find(view->reader.trace, view->options->report.histogram, &name_id));
	function_stats_init(&stats, view->reader.trace, STATS_PERCENTILES);

	struct error *error = function_stats_read(&stats, &view->reader);

	if (!error)
		error = print_histogram(view, report->format, &stats, name_id);
	function_stats_deinit(&stats);
	return error;
}
