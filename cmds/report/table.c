/* Prints the rows of one trace. */
#include "cmds/report/report.h"
#include "utils/analysis/functions.h"

#define NAME_RULE_WIDTH 20

static const char *name_title(const struct report *report)
{
	if (report->by_task)
		return "Task name";
	return report->srcline ? "Function [Source]" : "Function";
}

void report_put_name(const struct report *report, const struct table_row *row, struct text *out)
{
	text_puts(out, row->name);
	text_puts(out, partial_mark(row->function));
	if (report->srcline)
		text_location(out, " [", row->function, "]");
	text_putc(out, '\n');
}

void report_begin_sheet(const struct report *report, struct output *output, struct sheet *sheet)
{
	sheet_begin(sheet, output, report->format, report->by_task ? "tasks" : "functions");
}

void report_name_columns(const struct report *report, struct sheet *sheet)
{
	sheet_column(sheet, "name", "");
	if (report->has_culled)
		sheet_column(sheet, "coverage", "");
	if (report->srcline)
		sheet_column(sheet, "source", "");
}

void report_name_cells(const struct report *report, const struct table_row *row,
		       struct sheet *sheet)
{
	AUTO_TEXT struct text source = {0};

	sheet_string(sheet, row->name);
	if (report->has_culled)
		sheet_string(sheet,
			     row->function && row->function->is_culled ? "partial" : "whole");
	if (!report->srcline)
		return;
	text_location(&source, "", row->function, "");
	sheet_string(sheet, source.length ? text_string(&source) : NULL);
}

void report_put_header(const struct report *report, const unsigned int *widths,
		       const char *title_suffix, const char *gap, struct text *out)
{
	fields_for_each(i, report->fields) {
		int title_width = (int)(widths[i] - strlen(title_suffix));

		text_printf(out, "%s%*s%s", gap, title_width, report->set->fields[i].title,
			    title_suffix);
	}
	text_printf(out, "%s%s\n", gap, name_title(report));
	fields_for_each(i, report->fields) {
		text_puts(out, gap);
		text_repeat(out, '=', widths[i]);
	}
	text_puts(out, gap);
	text_repeat(out, '=', NAME_RULE_WIDTH);
	text_putc(out, '\n');
}

static unsigned int module_width(const struct table *table, size_t width)
{
	vector_for_each(row, &table->rows)
		width = MAX(width, strlen(row->module));
	return width;
}

/* A count of calls or a thread id may outgrow its usual column. */
static unsigned int column_width(const struct table *table, unsigned int index)
{
	const struct field *field = &table->fields->fields[index];
	AUTO_TEXT struct text widest = {0};
	uint64_t largest = 0;

	if (field->type == FIELD_TEXT)
		return module_width(table, field->width);
	vector_for_each(row, &table->rows)
		if (row->values[index] != NO_VALUE)
			largest = MAX(largest, row->values[index]);
	text_field(&widest, field, largest, false);
	return widest.length;
}

static void print_text(const struct report *report, const struct table *table,
		       struct output *output)
{
	unsigned int widths[MAX_FIELDS] = {0};

	fields_for_each(i, report->fields)
		widths[i] = column_width(table, i);
	report_put_header(report, widths, "", "  ", &output->text);
	vector_for_each(row, &table->rows) {
		fields_for_each(i, report->fields) {
			struct field field = report->set->fields[i];

			field.width = widths[i];
			text_puts(&output->text, "  ");
			if (field.type == FIELD_TEXT)
				text_printf(&output->text, "%*s", (int)field.width, row->module);
			else
				text_field(&output->text, &field, row->values[i], output->color);
		}
		text_puts(&output->text, "  ");
		report_put_name(report, row, &output->text);
		output_pump(output);
	}
}

static void print_sheet(const struct report *report, const struct table *table,
			struct output *output)
{
	struct sheet sheet;

	report_begin_sheet(report, output, &sheet);
	fields_for_each(i, report->fields)
		sheet_column(&sheet, report->set->fields[i].name, "");
	report_name_columns(report, &sheet);
	vector_for_each(row, &table->rows) {
		fields_for_each(i, report->fields) {
			if (report->set->fields[i].type == FIELD_TEXT)
				sheet_string(&sheet, row->module);
			else
				sheet_value(&sheet, report->set->fields[i].type, row->values[i]);
		}
		report_name_cells(report, row, &sheet);
	}
	sheet_end(&sheet);
}

void report_print_table(const struct report *report, const struct table *table,
			struct output *output)
{
	if (report->format == FORMAT_NORMAL)
		print_text(report, table, output);
	else
		print_sheet(report, table, output);
}
