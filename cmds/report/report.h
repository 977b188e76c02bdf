/* What the parts of `ftr report` share. */
#pragma once

#include "cmds/report/sheet.h"
#include "cmds/view.h"
#include "utils/analysis/diff.h"

/* The options, parsed and checked. */
struct report {
	const struct field_set *set;
	uint32_t fields;
	struct sort_keys keys;
	struct diff_policy policy;
	enum text_format format;
	bool by_task;
	bool needs_scheduling;
	bool srcline;
	bool has_culled;
};

/* What the options ask of a table of functions: its fields before -f, and its order. */
uint32_t report_function_fields(const struct options *options);
MUST_CHECK struct error *report_parse_sort(const struct options *options,
					   const struct field_set *set, struct sort_keys *keys);
/* `all` means all that suit the trace. */
uint32_t report_narrow_all(uint32_t fields, const struct trace *trace);
/* Fails for fields that the trace cannot fill. */
MUST_CHECK struct error *report_require_fields(uint32_t fields, const struct trace *trace);

/* The column that names the rows. It comes last, and in a sheet `source` may follow it. */
void report_put_name(const struct report *report, const struct table_row *row, struct text *out);
void report_begin_sheet(const struct report *report, struct output *output, struct sheet *sheet);
void report_name_columns(const struct report *report, struct sheet *sheet);
void report_name_cells(const struct report *report, const struct table_row *row,
		       struct sheet *sheet);

/* The titles and the row of `=` under them. `widths` goes by field. */
void report_put_header(const struct report *report, const unsigned int *widths,
		       const char *title_suffix, const char *gap, struct text *out);

void report_print_table(const struct report *report, const struct table *table,
			struct output *output);
void report_print_diff(const struct report *report, const struct diff *diff,
		       const struct trace *base, const struct trace *other, struct output *output);
/* Its context is the report. */
view_fn report_show_histogram;
