#include "utils/export/page_counters.h"

#include <inttypes.h>
#include <math.h>

#include "utils/export/quote.h"

static void put_separator(struct text *out)
{
	if (out->data[out->length - 1] != '[')
		text_putc(out, ',');
}

static void put_sums(const struct counter_row *row, struct text *out)
{
	text_puts(out, "\"facts\":[");
	for (enum counter_field field = COUNTER_VMSIZE; field < COUNTER_TOPDOWN; field++) {
		if (isnan(row->figures[field]))
			continue;
		put_separator(out);
		text_printf(out, "[\"%s\",\"", counter_fields.fields[field].title);
		text_counter_figure(out, field, row->figures[field], false);
		text_puts(out, "\"]");
	}
	if (row->figures[COUNTER_MISSING] > 0) {
		put_separator(out);
		text_printf(out, "[\"Calls not measured\",\"%.0f\"]",
			    row->figures[COUNTER_MISSING]);
	}
	text_putc(out, ']');
}

static void put_topdown(const struct counter_row *row, struct text *out)
{
	const double *shares = row->figures + COUNTER_TOPDOWN;
	string_vector doubts = {0};

	text_puts(out, "\"shares\":[");
	for (size_t i = 0; i < TOPDOWN_CATEGORIES && !isnan(shares[i]); i++)
		text_printf(out, "%s%.2f", i ? "," : "", shares[i]);
	text_puts(out, "],\"doubts\":[");
	counter_row_describe_doubts(row, &doubts);
	vector_for_each(doubt, &doubts) {
		put_separator(out);
		text_json_string(out, *doubt);
	}
	string_vector_deinit(&doubts);
	text_putc(out, ']');
}

void page_counters_print(const struct counter_stats *stats, const uint32_t *function_index,
			 struct text *out)
{
	static const struct {
		const char *key;
		unsigned int sources;
		void (*put)(const struct counter_row *row, struct text *out);
	} lists[] = {{"counters", ~TOPDOWN_SOURCES, put_sums},
		     {"topdown", TOPDOWN_SOURCES, put_topdown}};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		counter_rows rows = {0};

		if (stats)
			counter_stats_rows(stats, lists[i].sources, &rows);
		counter_rows_sort(&rows, &(struct sort_keys){.keys = {COUNTER_TOTAL}, .count = 1});
		text_printf(out, "\n\"%s\":[", lists[i].key);
		vector_for_each(row, &rows) {
			put_separator(out);
			text_printf(out, "{\"function\":%" PRIu32 ",",
				    function_index[row->name_id]);
			lists[i].put(row, out);
			text_putc(out, '}');
		}
		text_puts(out, "],");
		vector_deinit(&rows);
	}
	text_puts(out, "\"topdownLabels\":[");
	for (size_t i = 0; i < TOPDOWN_CATEGORIES; i++) {
		put_separator(out);
		text_json_string(out, counter_fields.fields[COUNTER_TOPDOWN + i].title);
	}
	text_puts(out, "],");
}
