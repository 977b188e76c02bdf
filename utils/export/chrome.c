#include <inttypes.h>

#include "utils/analysis/event_words.h"
#include "utils/base/map.h"
#include "utils/base/units.h"
#include "utils/base/version.h"
#include "utils/export/export.h"
#include "utils/export/quote.h"
#include "utils/values/printer.h"

/* Fibers need tracks of their own for their calls to nest. No real thread id is this high. */
#define FIRST_FIBER_TRACK 10000000
/* The part of an event's opening that differs each time: microseconds, nanoseconds and phase. */
#define BLANKS "###.###,\"ph\":\"#"

struct chrome {
	const struct trace *trace;
	struct output *output;
	struct value_printer *values; /* NULL leaves them out */
	VECTOR(struct text) names;    /* as JSON strings, by name_id */
	struct map unnamed_processes; /* from a pid to the index of its first thread */
	uint32_t stream;
	VECTOR(uint64_t) starts; /* of its open calls */
	uint64_t millisecond;
	struct text opening; /* what that stream's events start with in that millisecond */
	size_t blanks_at;    /* the place of BLANKS in it */
	bool has_arguments;  /* the event that is being written */
	struct text scratch;
};

static void put_track_ids(struct text *out, const struct trace *trace, uint32_t index)
{
	const struct trace_stream *stream = &trace->streams.items[index];
	const struct trace_thread *thread = &trace->threads.items[stream->thread];
	int64_t tid = stream->fiber ? (int64_t)FIRST_FIBER_TRACK + index : thread->tid;

	text_printf(out, "\"pid\":%" PRId32 ",\"tid\":%" PRId64, thread->pid, tid);
}

static void put_name_event(struct chrome *chrome, const char *kind, const struct text *name)
{
	struct text *out = &chrome->output->text;

	text_puts(out, "\n{\"ts\":0,\"ph\":\"M\",");
	put_track_ids(out, chrome->trace, chrome->stream);
	text_printf(out, ",\"name\":\"%s\",\"args\":{\"name\":", kind);
	text_json_bytes(out, name->data, name->length);
	text_puts(out, "}}");
}

/* A process is named after its first thread, as that was last called. */
static void find_leaders(struct chrome *chrome)
{
	for (size_t i = 0; i < chrome->trace->threads.count; i++) {
		const struct trace_thread *thread = &chrome->trace->threads.items[i];

		if (thread->tid == thread->pid)
			map_set(&chrome->unnamed_processes, (uint32_t)thread->pid, i);
	}
}

static void name_process(struct chrome *chrome, int32_t pid)
{
	const uint64_t *leader = map_find(&chrome->unnamed_processes, (uint32_t)pid);
	AUTO_TEXT struct text name = {0};

	if (!leader)
		return;
	text_printf(&name, "[%" PRId32 "] %s", pid, chrome->trace->threads.items[*leader].name);
	put_name_event(chrome, "process_name", &name);
	text_putc(&chrome->output->text, ',');
	map_remove(&chrome->unnamed_processes, (uint32_t)pid);
}

/* Viewers show every track that has a name, so one that the filters empty must get none. */
static void begin_track(struct chrome *chrome, uint32_t index)
{
	const struct trace_stream *stream = &chrome->trace->streams.items[index];
	const struct trace_thread *thread = &chrome->trace->threads.items[stream->thread];
	AUTO_TEXT struct text name = {0};

	if (chrome->stream != NO_ID)
		text_putc(&chrome->output->text, ',');
	chrome->stream = index;
	name_process(chrome, thread->pid);
	text_printf(&name, "[%" PRId32 "] %s", thread->tid, thread->name);
	if (stream->fiber)
		text_printf(&name, " fiber %" PRIu32, stream->fiber);
	put_name_event(chrome, "thread_name", &name);
}

/* Prepares the opening of the stream's events in this millisecond. */
static void write_opening(struct chrome *chrome, uint64_t millisecond)
{
	struct text *opening = &chrome->opening;

	chrome->millisecond = millisecond;
	opening->length = 0;
	text_printf(opening, ",\n{\"ts\":%" PRIu64, millisecond);
	chrome->blanks_at = opening->length;
	text_puts(opening, BLANKS "\",");
	put_track_ids(opening, chrome->trace, chrome->stream);
	text_puts(opening, ",\"name\":");
}

/* JSON forbids the leading zeros that a time in the clock's first millisecond would have. */
static void blank_leading_zeros(char *number)
{
	for (; number[0] == '0' && number[1] != '.'; number++)
		*number = ' ';
}

/* Writes an event up to its name, by copying the opening and filling in the blanks. */
static inline void begin_event(struct chrome *chrome, uint64_t time, char phase)
{
	struct text *out = &chrome->output->text;
	uint64_t millisecond = time / NS_PER_MS;
	unsigned int rest = time % NS_PER_MS;

	if (UNLIKELY(millisecond != chrome->millisecond))
		write_opening(chrome, millisecond);
	size_t blanks_at = out->length + chrome->blanks_at;

	text_append(out, chrome->opening.data, chrome->opening.length);
	char *blanks = out->data + blanks_at;

	memcpy(blanks, three_digits[rest / NS_PER_US], 3);
	memcpy(blanks + strlen("###."), three_digits[rest % NS_PER_US], 3);
	blanks[strlen(BLANKS) - 1] = phase;
	if (UNLIKELY(!millisecond))
		blank_leading_zeros(blanks - 1);
}

/* Moves `scratch` to the output, as a JSON string. */
static void put_scratch(struct chrome *chrome)
{
	text_json_bytes(&chrome->output->text, chrome->scratch.data, chrome->scratch.length);
	chrome->scratch.length = 0;
}

/* Opens `args` for the first of them. */
static void begin_argument(struct chrome *chrome, const char *key)
{
	text_puts(&chrome->output->text, chrome->has_arguments ? "," : ",\"args\":{");
	text_puts(&chrome->output->text, key);
	chrome->has_arguments = true;
}

static void put_values(struct chrome *chrome, const struct event *event)
{
	bool is_entry = event->kind == EVENT_ENTRY;

	if (is_entry)
		text_putc(&chrome->scratch, '(');
	if (!chrome->values || !value_printer_print(chrome->values, event, &chrome->scratch)) {
		chrome->scratch.length = 0;
		return;
	}
	if (is_entry)
		text_putc(&chrome->scratch, ')');
	begin_argument(chrome, is_entry ? "\"arguments\":" : "\"retval\":");
	put_scratch(chrome);
}

static void put_details(struct chrome *chrome, const struct event *event, uint64_t paused)
{
	struct text *out = &chrome->output->text;

	chrome->has_arguments = false;
	put_values(chrome, event);
	if (has_notable_flags(event)) {
		begin_argument(chrome, "\"note\":");
		describe_event_flags(&chrome->scratch, event);
		put_scratch(chrome);
	}
	if (paused) {
		begin_argument(chrome, "\"duration_ns\":");
		text_printf(out, "%" PRIu64 ",\"paused_ns\":%" PRIu64, event->duration, paused);
	}
	if (chrome->has_arguments)
		text_putc(out, '}');
}

static void put_call(struct chrome *chrome, const struct event *event)
{
	uint32_t name_id = chrome->trace->functions.items[event->function].name_id;
	const struct text *name = &chrome->names.items[name_id];
	uint64_t paused = 0;

	if (event->kind == EVENT_ENTRY)
		vector_push(&chrome->starts, event->time);
	else
		paused = event->time - chrome->starts.items[--chrome->starts.count] -
			 event->duration;
	begin_event(chrome, event->time, event->kind == EVENT_ENTRY ? 'B' : 'E');
	text_append(&chrome->output->text, name->data, name->length);
	if (event->payload_size || event->flags || paused)
		put_details(chrome, event, paused);
	text_putc(&chrome->output->text, '}');
}

/* Viewers work times out from timestamps. As a callee, a pause stays out of their self times. */
static void put_pause(struct chrome *chrome, const struct event *pause)
{
	begin_event(chrome, pause->time - pause->duration, 'X');
	text_printf(&chrome->output->text,
		    "\"[paused by ftr]\",\"cat\":\"ftr\",\"dur\":%" PRIu64 ".%03" PRIu64 "}",
		    pause->duration / NS_PER_US, pause->duration % NS_PER_US);
}

static void put_instant(struct chrome *chrome, const struct event *event)
{
	begin_event(chrome, event->time, 'i');
	describe_other_event(&chrome->scratch, event);
	put_scratch(chrome);
	text_printf(&chrome->output->text, ",\"s\":\"t\",\"args\":{\"thread\":%" PRId32 "}}",
		    chrome->trace->threads.items[event->thread].tid);
}

static bool put_batch(void *context, const struct batch *batch)
{
	struct chrome *chrome = context;

	if (batch->stream != chrome->stream)
		begin_track(chrome, batch->stream);
	write_opening(chrome, 0);
	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = &batch->events[i];

		if (event->kind == EVENT_ENTRY || event->kind == EVENT_EXIT)
			put_call(chrome, event);
		else if (is_pause(event))
			put_pause(chrome, event);
		else if (!is_off_cpu_mark(event))
			put_instant(chrome, event);
		if (!output_pump(chrome->output))
			return false;
	}
	return true;
}

static void put_end(struct text *out, const struct trace *trace)
{
	string_vector losses = {0};

	text_printf(out,
		    "\n], \"displayTimeUnit\": \"ns\", \"metadata\": {\n\"version\":\"ftr %s\"",
		    version_string());
	text_puts(out, ",\n\"program\":");
	text_json_string(out, trace_program_name(trace));
	text_puts(out, ",\n\"warnings\":[");
	trace_describe_caveats(trace, &losses);
	for (size_t i = 0; i < losses.count; i++) {
		text_puts(out, i ? "," : "");
		text_json_string(out, losses.items[i]);
	}
	text_puts(out, "]\n} }\n");
	string_vector_deinit(&losses);
}

static void chrome_init(struct chrome *chrome, const struct export_request *request)
{
	const struct trace *trace = request->reader->trace;

	*chrome = (struct chrome){.trace = trace, .output = request->output, .stream = NO_ID};
	find_leaders(chrome);
	if (request->with_values)
		chrome->values = value_printer_create(trace, request->with_value_names);
	vector_extend_to(&chrome->names, trace->names.count);
	for (size_t i = 0; i < trace->names.count; i++)
		text_json_string(&chrome->names.items[i], trace_function_named(trace, i)->name);
}

static void chrome_deinit(struct chrome *chrome)
{
	value_printer_destroy(chrome->values);
	vector_for_each(name, &chrome->names)
		text_deinit(name);
	vector_deinit(&chrome->names);
	vector_deinit(&chrome->starts);
	map_deinit(&chrome->unnamed_processes);
	text_deinit(&chrome->opening);
	text_deinit(&chrome->scratch);
}

struct error *export_chrome(const struct export_request *request)
{
	struct chrome chrome;

	chrome_init(&chrome, request);
	text_puts(&request->output->text, "{\"traceEvents\":[");
	struct error *error = reader_by_stream(request->reader, put_batch, &chrome);

	if (!error)
		put_end(&request->output->text, chrome.trace);
	chrome_deinit(&chrome);
	return error;
}
