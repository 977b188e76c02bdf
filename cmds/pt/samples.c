/* report --sample */
#include <inttypes.h>

#include "cmds/message.h"
#include "cmds/pt/request.h"
#include "cmds/pt_views.h"
#include "cmds/report/sheet.h"
#include "utils/pt/views/profile.h"

enum sample_field {
	SAMPLE_MODULE,
	SAMPLE_COUNT,
	SAMPLE_SELF,
	SAMPLE_TOTAL,
	SAMPLE_FIELDS,
};

static const struct field columns[SAMPLE_FIELDS] = {
	[SAMPLE_MODULE] = {"module", "Module", 24, FIELD_TEXT, 0, NULL},
	[SAMPLE_COUNT] = {"samples", "Samples", 12, FIELD_NUMBER, 0, NULL},
	[SAMPLE_SELF] = {"self", "Self", 8, FIELD_PERCENT, 0, NULL},
	[SAMPLE_TOTAL] = {"total", "Total", 8, FIELD_PERCENT, 0, NULL},
};

static const struct field_set field_set = {columns, SAMPLE_FIELDS, "func"};

struct sample_report {
	struct sample_period period;
	enum text_format format;
	uint32_t fields;
	struct sort_keys keys;
	struct profile profile;
};

static uint64_t value_of(const struct profile *profile, const struct profile_row *row,
			 enum sample_field field)
{
	uint64_t samples = field == SAMPLE_TOTAL ? row->total : row->self;

	if (field == SAMPLE_COUNT)
		return samples;
	return ((unsigned __int128)samples * 10000 + profile->samples / 2) / profile->samples;
}

static int compare_by(unsigned int key, const struct profile_row *a, const struct profile_row *b)
{
	if (key == SORT_BY_NAME)
		return strcmp(a->name, b->name);
	if (key == SAMPLE_MODULE)
		return strcmp(a->module, b->module);
	return key == SAMPLE_TOTAL ? COMPARE(b->total, a->total) : COMPARE(b->self, a->self);
}

static int compare_rows(const void *a, const void *b, void *context)
{
	const struct sort_keys *keys = context;
	int order = 0;

	for (unsigned int i = 0; !order && i < keys->count; i++)
		order = compare_by(keys->keys[i], a, b);
	return order ?: compare_by(SORT_BY_NAME, a, b) ?: compare_by(SAMPLE_MODULE, a, b);
}

static void print_text(const struct sample_report *report, struct output *output)
{
	struct text *out = &output->text;

	fields_for_each(i, report->fields)
		text_printf(out, "  %*s", (int)columns[i].width, columns[i].title);
	text_puts(out, "  Function\n");
	fields_for_each(i, report->fields) {
		text_puts(out, "  ");
		text_repeat(out, '=', columns[i].width);
	}
	text_puts(out, "  ====================\n");
	vector_for_each(row, &report->profile.rows) {
		fields_for_each(i, report->fields) {
			text_puts(out, "  ");
			if (i == SAMPLE_MODULE)
				text_printf(out, "%*s", (int)columns[i].width, row->module);
			else
				text_field(out, &columns[i], value_of(&report->profile, row, i),
					   false);
		}
		text_printf(out, "  %s\n", row->name);
		output_pump(output);
	}
}

static void print_sheet(const struct sample_report *report, struct output *output)
{
	struct sheet sheet;

	sheet_begin(&sheet, output, report->format, "functions");
	fields_for_each(i, report->fields)
		sheet_column(&sheet, columns[i].name, "");
	sheet_column(&sheet, "name", "");
	vector_for_each(row, &report->profile.rows) {
		fields_for_each(i, report->fields) {
			if (i == SAMPLE_MODULE)
				sheet_string(&sheet, row->module);
			else
				sheet_value(&sheet, columns[i].type,
					    value_of(&report->profile, row, i));
		}
		sheet_string(&sheet, row->name);
	}
	sheet_end(&sheet);
}

static struct error *show_samples(struct view *view, void *context)
{
	struct sample_report *report = context;
	struct pt_request request = pt_request_of(view, "report --sample");
	struct profile *profile = &report->profile;

	TRY(profile_init(profile, &request, report->period));
	vector_sort_with(&profile->rows, compare_rows, &report->keys);
	if (report->format == FORMAT_NORMAL)
		print_text(report, view->output);
	else
		print_sheet(report, view->output);
	return NULL;
}

static struct error *parse_request(const struct options *options, struct sample_report *report)
{
	uint32_t defaults =
		FIELD_BIT(SAMPLE_COUNT) | FIELD_BIT(SAMPLE_SELF) | FIELD_BIT(SAMPLE_TOTAL);

	if (options->task || options->report.diff || options->report.histogram)
		return error_create(ERROR_USAGE, "--sample does not go with --task, --diff or "
						 "--histogram; leave one out");
	TRY(sample_period_parse(options->pt.sample, &report->period));
	TRY(format_parse("report", options->format, &report->format));
	TRY(fields_parse(&field_set, options->fields, defaults, &report->fields));
	return sort_keys_parse(&field_set, options->sort ?: "self,total", "", &report->keys);
}

int pt_report_samples(const struct options *options)
{
	struct sample_report report = {0};
	struct error *error = parse_request(options, &report);
	int status = error ? exit_status_of(error) : view_run(options, show_samples, &report);

	profile_deinit(&report.profile);
	return status;
}
