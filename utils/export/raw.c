#include <inttypes.h>

#include "utils/analysis/event_words.h"
#include "utils/analysis/fields.h"
#include "utils/analysis/functions.h"
#include "utils/base/units.h"
#include "utils/export/export.h"
#include "utils/values/printer.h"

#define TID_WIDTH 6

struct raw_dump {
	const struct trace *trace;
	struct output *output;
	struct value_printer *values; /* NULL leaves them out */
	string_vector labels;         /* `main(401136) depth: `, for each function */
	uint32_t stream;
};

static void put_header(struct text *out, const struct trace *trace)
{
	text_printf(out, "ftr file header: version       = %" PRIu32 "\n", trace->format_version);
	text_printf(out, "ftr file header: clock step    = %" PRIu32 " ns\n", trace->clock_step);
	text_printf(out, "ftr file header: threads       = %zu\n", trace->threads.count);
	text_printf(out, "ftr file header: functions     = %zu\n", trace->functions.count);
	text_printf(out, "ftr file header: events        = %" PRIu64 "\n", trace->event_count);
}

static void put_stream_heading(struct text *out, const struct trace *trace, uint32_t stream)
{
	text_puts(out, "\nreading ");
	text_stream_name(out, trace, stream);
	text_putc(out, '\n');
}

static void begin_line(struct raw_dump *dump, const struct event *event, const char *kind)
{
	struct text *out = &dump->output->text;

	text_timestamp(out, event->time, 0);
	text_putc(out, ' ');
	text_decimal(out, dump->trace->threads.items[event->thread].tid, TID_WIDTH);
	text_puts(out, kind);
}

static void put_values(struct raw_dump *dump, const struct event *event)
{
	struct text *out = &dump->output->text;
	size_t line_start = out->length;

	begin_line(dump, event, event->kind == EVENT_ENTRY ? ": [args ] " : ": [retval] ");
	if (value_printer_print(dump->values, event, out))
		text_putc(out, '\n');
	else
		out->length = line_start;
}

static void put_call(struct raw_dump *dump, const struct event *event)
{
	struct text *out = &dump->output->text;

	begin_line(dump, event, event->kind == EVENT_ENTRY ? ": [entry] " : ": [exit ] ");
	text_puts(out, dump->labels.items[event->function]);
	text_decimal(out, event->depth, 0);
	if (has_notable_flags(event)) {
		text_puts(out, " (");
		describe_event_flags(out, event);
		text_putc(out, ')');
	}
	text_putc(out, '\n');
	if (event->payload_size && dump->values)
		put_values(dump, event);
}

static void put_other(struct raw_dump *dump, const struct event *event)
{
	begin_line(dump, event, ": [event] ");
	describe_other_event(&dump->output->text, event);
	text_putc(&dump->output->text, '\n');
}

static bool put_batch(void *context, const struct batch *batch)
{
	struct raw_dump *dump = context;

	if (batch->stream != dump->stream)
		put_stream_heading(&dump->output->text, dump->trace, batch->stream);
	dump->stream = batch->stream;
	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = &batch->events[i];

		if (event->kind == EVENT_ENTRY || event->kind == EVENT_EXIT)
			put_call(dump, event);
		else if (!(event->flags & EVENT_UNLISTED))
			put_other(dump, event);
		if (!output_pump(dump->output))
			return false;
	}
	return true;
}

struct error *export_raw(const struct export_request *request)
{
	const struct trace *trace = request->reader->trace;
	struct raw_dump dump = {.trace = trace, .output = request->output, .stream = NO_ID};

	if (request->with_values)
		dump.values = value_printer_create(trace, request->with_value_names);
	for (uint32_t i = 0; i < trace->functions.count; i++)
		vector_push(&dump.labels,
			    xasprintf("%s(%" PRIx64 ") depth: ", trace->functions.items[i].name,
				      function_address(trace, i)));
	put_header(&request->output->text, trace);
	struct error *error = reader_by_stream(request->reader, put_batch, &dump);

	string_vector_deinit(&dump.labels);
	value_printer_destroy(dump.values);
	return error;
}
