#include "cmds/report/sheet.h"

#include <inttypes.h>
#include <math.h>

#include "utils/base/units.h"
#include "utils/export/quote.h"

void sheet_begin(struct sheet *sheet, struct output *output, enum text_format format,
		 const char *subject)
{
	*sheet = (struct sheet){.output = output, .format = format};
	if (format == FORMAT_JSON)
		text_printf(&output->text, "{\"unit\": \"ns\", \"%s\": [", subject);
}

void sheet_end(struct sheet *sheet)
{
	if (sheet->format == FORMAT_JSON)
		text_puts(&sheet->output->text, sheet->cells ? "}\n]}" : "]}");
	text_putc(&sheet->output->text, '\n');
	string_vector_deinit(&sheet->columns);
}

void sheet_column(struct sheet *sheet, const char *name, const char *suffix)
{
	if (sheet->format == FORMAT_CSV)
		text_printf(&sheet->output->text, "%s%s%s", sheet->columns.count ? "," : "", name,
			    suffix);
	vector_push(&sheet->columns, xasprintf("%s%s", name, suffix));
}

static struct text *begin_cell(struct sheet *sheet)
{
	struct text *out = &sheet->output->text;
	size_t column = sheet->cells % sheet->columns.count;

	output_pump(sheet->output);
	if (sheet->format == FORMAT_CSV) {
		text_putc(out, column ? ',' : '\n');
	} else {
		const char *row_start = sheet->cells ? "},\n  {" : "\n  {";

		text_printf(out, "%s\"%s\": ", column ? ", " : row_start,
			    sheet->columns.items[column]);
	}
	sheet->cells++;
	return out;
}

void sheet_string(struct sheet *sheet, const char *string)
{
	struct text *out = begin_cell(sheet);

	if (sheet->format == FORMAT_CSV)
		text_csv_cell(out, string ?: "");
	else if (string)
		text_json_string(out, string);
	else
		text_puts(out, "null");
}

static void put_address(struct sheet *sheet, uint64_t address)
{
	AUTO_FREE char *digits = xasprintf("0x%" PRIx64, address);

	sheet_string(sheet, digits);
}

void sheet_value(struct sheet *sheet, enum field_type type, uint64_t value)
{
	if (value == NO_VALUE)
		sheet_string(sheet, NULL);
	else if (type == FIELD_PERCENT)
		sheet_percent(sheet, (double)value / 100);
	else if (type == FIELD_ADDRESS)
		put_address(sheet, value);
	else
		text_decimal(begin_cell(sheet), value, 0);
}

void sheet_change(struct sheet *sheet, enum field_type type, int64_t change)
{
	if (type == FIELD_PERCENT)
		sheet_percent(sheet, (double)change / 100);
	else
		text_printf(begin_cell(sheet), "%" PRId64, change);
}

void sheet_percent(struct sheet *sheet, double percent)
{
	if (isfinite(percent))
		text_printf(begin_cell(sheet), "%.2f", percent);
	else
		sheet_string(sheet, NULL);
}
