/* Prints each function's top-down figures as a small tree with bars. */
#include <math.h>

#include "cmds/report/counters.h"
#include "utils/analysis/colors.h"
#include "utils/analysis/functions.h"
#include "utils/base/strings.h"
#include "utils/base/units.h"

#define TITLE_WIDTH 24
#define BAR_WIDTH 30

static bool is_largest(const double *shares, size_t index, size_t first, size_t count)
{
	for (size_t i = first; i < first + count; i++) {
		if (shares[i] > shares[index])
			return false;
	}
	return true;
}

static void print_category(struct output *output, const double *shares, size_t category,
			   bool stands_out)
{
	struct text *out = &output->text;
	int indent = category < TOPDOWN_LEVEL_1 ? 2 : 4;
	size_t bar = lround(fmin(shares[category], 100) * BAR_WIDTH / 100);

	if (stands_out && output->color)
		text_puts(out, COLOR_BOLD COLOR_RED);
	text_printf(out, "%*s%-*s%6.1f%%", indent, "", TITLE_WIDTH - indent,
		    counter_fields.fields[COUNTER_TOPDOWN + category].title, shares[category]);
	if (bar)
		text_puts(out, "  ");
	text_repeat(out, category < TOPDOWN_LEVEL_1 ? '#' : '-', bar);
	if (stands_out)
		text_puts(out, output->color ? "  <== largest" COLOR_RESET : "  <== largest");
	text_putc(out, '\n');
}

static void print_tree(struct output *output, const double *shares)
{
	for (size_t whole = 0; whole < TOPDOWN_LEVEL_1; whole++) {
		bool leads = is_largest(shares, whole, 0, TOPDOWN_LEVEL_1);
		size_t first = topdown_first_part(whole);

		print_category(output, shares, whole, leads);
		for (size_t part = first; part < first + 2 && !isnan(shares[part]); part++)
			print_category(output, shares, part,
				       leads && is_largest(shares, part, first, 2));
	}
}

static void print_function(const struct report *report, const struct counter_row *row,
			   struct output *output)
{
	struct text *out = &output->text;
	double calls = row->figures[COUNTER_CALLS];
	string_vector doubts = {0};

	text_puts(out, row->function->name);
	if (report->srcline)
		text_location(out, " [", row->function, "]");
	text_puts(out, ": ");
	text_duration_short(out, llround(row->figures[COUNTER_TOTAL]));
	text_printf(out, " in %.0f call%s\n", calls, plural((uint64_t)calls));
	if (isnan(row->figures[COUNTER_TOPDOWN]))
		text_puts(out, "  no figures\n");
	else
		print_tree(output, row->figures + COUNTER_TOPDOWN);
	counter_row_describe_doubts(row, &doubts);
	vector_for_each(doubt, &doubts)
		text_printf(out, "  note: %s\n", *doubt);
	string_vector_deinit(&doubts);
}

void report_print_topdown(const struct report *report, const counter_rows *rows,
			  struct output *output)
{
	vector_for_each(row, rows) {
		if (row != rows->items)
			text_putc(&output->text, '\n');
		print_function(report, row, output);
		output_pump(output);
	}
}
