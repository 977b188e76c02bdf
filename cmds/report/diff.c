/* Prints the rows of two traces side by side. */
#include <inttypes.h>
#include <math.h>

#include "cmds/report/report.h"
#include "utils/analysis/colors.h"
#include "utils/base/escape.h"
#include "utils/base/units.h"

#define COLUMN_GAP "   "
#define SIDE_GAP "  "

static void put_origin(const char *label, const struct trace *trace, struct text *out)
{
	const char *command = trace_fact(trace, "cmdline");

	text_printf(out, "#  %s: ", label);
	text_escape_string(out, trace->directory);
	if (command) {
		text_puts(out, "\t(from ");
		text_escape_string(out, command);
		text_putc(out, ')');
	}
	text_putc(out, '\n');
}

static void put_change(const struct diff *diff, const struct diff_row *row, unsigned int field,
		       struct text *out)
{
	enum field_type type = diff->fields->fields[field].type;
	int64_t change = diff_change(row, field);

	if (diff_is_in_percent(diff, field)) {
		double percent = diff_percent(row, field);

		if (isfinite(percent))
			text_printf(out, "%+.2f%%", percent);
		else
			text_puts(out, "new");
	} else if (type == FIELD_DURATION || type == FIELD_TIMESTAMP) {
		text_putc(out, change < 0 ? '-' : '+');
		text_duration_short(out, change < 0 ? -(uint64_t)change : (uint64_t)change);
	} else if (type == FIELD_PERCENT) {
		text_printf(out, "%+.2f%%", (double)change / 100);
	} else {
		text_printf(out, "%+" PRId64, change);
	}
}

/* The change has room for a sign. */
static unsigned int change_width(const struct field *field)
{
	return field->width + 1;
}

static unsigned int column_width(const struct diff *diff, const struct field *field)
{
	return change_width(field) +
	       (diff->policy.is_full ? 2 * (field->width + strlen(SIDE_GAP)) : 0);
}

static void put_cell(const struct diff *diff, const struct diff_row *row, unsigned int index,
		     struct output *output)
{
	const struct field *field = &diff->fields->fields[index];
	int64_t change = diff_change(row, index);
	struct text *out = &output->text;
	AUTO_TEXT struct text words = {0};

	for (size_t side = 0; diff->policy.is_full && side < ARRAY_SIZE(row->sides); side++) {
		text_field(out, field, row->sides[side].values[index], false);
		text_puts(out, SIDE_GAP);
	}
	put_change(diff, row, index, &words);
	if (output->color && change)
		text_puts(out, change > 0 ? COLOR_RED : COLOR_BLUE);
	text_printf(out, "%*s", (int)change_width(field), text_string(&words));
	if (output->color && change)
		text_puts(out, COLOR_RESET);
}

/* A difference is partial if either side is. */
static const struct table_row *naming_side(const struct diff_row *row)
{
	const struct table_row *other = &row->sides[DIFF_OTHER];

	return other->function && other->function->is_culled ? other : &row->sides[DIFF_BASE];
}

static void print_text(const struct report *report, const struct diff *diff, struct output *output)
{
	unsigned int widths[MAX_FIELDS] = {0};

	fields_for_each(i, report->fields)
		widths[i] = column_width(diff, &report->set->fields[i]);
	report_put_header(report, widths, diff->policy.is_full ? " (diff)" : "", COLUMN_GAP,
			  &output->text);
	vector_for_each(row, &diff->rows) {
		fields_for_each(i, report->fields) {
			text_puts(&output->text, COLUMN_GAP);
			put_cell(diff, row, i, output);
		}
		text_puts(&output->text, COLUMN_GAP);
		report_put_name(report, naming_side(row), &output->text);
		output_pump(output);
	}
}

static void add_cells(const struct diff *diff, const struct diff_row *row, unsigned int field,
		      struct sheet *sheet)
{
	enum field_type type = diff->fields->fields[field].type;

	sheet_value(sheet, type, row->sides[DIFF_BASE].values[field]);
	sheet_value(sheet, type, row->sides[DIFF_OTHER].values[field]);
	if (diff_is_in_percent(diff, field))
		sheet_percent(sheet, diff_percent(row, field));
	else
		sheet_change(sheet, type, diff_change(row, field));
}

static void print_sheet(const struct report *report, const struct diff *diff, struct output *output)
{
	struct sheet sheet;

	report_begin_sheet(report, output, &sheet);
	fields_for_each(i, report->fields) {
		const char *name = report->set->fields[i].name;

		sheet_column(&sheet, name, "-base");
		sheet_column(&sheet, name, "-other");
		sheet_column(&sheet, name, diff_is_in_percent(diff, i) ? "-percent" : "-diff");
	}
	report_name_columns(report, &sheet);
	vector_for_each(row, &diff->rows) {
		fields_for_each(i, report->fields)
			add_cells(diff, row, i, &sheet);
		report_name_cells(report, naming_side(row), &sheet);
	}
	sheet_end(&sheet);
}

void report_print_diff(const struct report *report, const struct diff *diff,
		       const struct trace *base, const struct trace *other, struct output *output)
{
	if (report->format != FORMAT_NORMAL) {
		print_sheet(report, diff, output);
		return;
	}
	text_puts(&output->text, "#\n# ftr diff\n");
	put_origin("[0] base", base, &output->text);
	put_origin("[1] diff", other, &output->text);
	text_puts(&output->text, "#\n");
	print_text(report, diff, output);
}
