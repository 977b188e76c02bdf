#include "tests/unit/trace_builder.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>

/* By bit of enum event_flag. */
#define FLAG_LETTERS "ufelibwn"
#define FUNCTION_SIZE 16

void assert_no_error(struct error *error)
{
	if (error)
		fail_msg("%s", error->message);
}

void assert_error_says(struct error *error, const char *words)
{
	if (!error || !strstr(error->message, words))
		fail_msg("expected \"%s\", got: %s", words, error ? error->message : "no error");
	error_destroy(error);
}

struct trace_builder *builder_create(void)
{
	struct trace_builder *builder = xcalloc(1, sizeof(*builder));
	const char *temporary = getenv("TMPDIR");

	builder->parent = xasprintf("%s/ftr-test-XXXXXX", temporary ? temporary : "/tmp");
	assert_non_null(mkdtemp(builder->parent));
	builder->directory = xasprintf("%s/trace", builder->parent);
	assert_no_error(trace_writer_create(builder->directory, &builder->writer));
	trace_writer_add_module(builder->writer, &(struct trace_module){.path = "/bin/program"});
	return builder;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
	(void)info;
	(void)type;
	(void)walk;
	return remove(path);
}

void builder_destroy(struct trace_builder *builder)
{
	builder_finish(builder);
	trace_close(builder->trace);
	assert_int_equal(nftw(builder->parent, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
	string_vector_deinit(&builder->symbols);
	vector_for_each(thread, &builder->threads)
		free((char *)thread->name);
	vector_deinit(&builder->threads);
	vector_deinit(&builder->streams);
	free(builder->directory);
	free(builder->parent);
	free(builder);
}

uint32_t builder_add_function(struct trace_builder *builder, const struct trace_function *function)
{
	vector_push(&builder->symbols, xstrdup(function->symbol));
	return trace_writer_add_function(builder->writer, function);
}

uint32_t builder_function(struct trace_builder *builder, const char *symbol)
{
	for (uint32_t id = 0; id < builder->symbols.count; id++)
		if (strcmp(builder->symbols.items[id], symbol) == 0)
			return id;
	const struct trace_function function = {
		.symbol = symbol,
		.offset = 0x1000 + builder->symbols.count * FUNCTION_SIZE,
		.size = FUNCTION_SIZE,
	};

	return builder_add_function(builder, &function);
}

static uint32_t add_stream(struct trace_builder *builder, uint32_t thread, bool is_fiber)
{
	builder->stream = builder->streams.count;
	vector_push(&builder->streams, stream_writer_create(builder->writer, thread, is_fiber));
	return builder->stream;
}

uint32_t builder_thread(struct trace_builder *builder, int32_t tid, const char *name)
{
	struct trace_thread thread = {.pid = BUILDER_PID, .tid = tid, .name = xstrdup(name)};

	vector_push(&builder->threads, thread);
	return add_stream(builder, trace_writer_add_thread(builder->writer, &thread), false);
}

uint32_t builder_fiber(struct trace_builder *builder, uint32_t thread)
{
	assert_true(thread < builder->threads.count);
	return add_stream(builder, thread, true);
}

void builder_end_thread(struct trace_builder *builder, uint32_t thread, uint64_t time)
{
	builder->threads.items[thread].end_time = time;
	trace_writer_update_thread(builder->writer, thread, &builder->threads.items[thread]);
}

void builder_event(struct trace_builder *builder, struct event event)
{
	if (!builder->streams.count)
		builder_thread(builder, BUILDER_PID, "program");
	assert_int_equal(event.time % TRACE_CLOCK_STEP, 0);
	stream_writer_append(builder->streams.items[builder->stream], &event, 1);
}

void builder_enter(struct trace_builder *builder, uint64_t time, const char *symbol)
{
	uint32_t function = builder_function(builder, symbol);

	builder_event(builder,
		      (struct event){.kind = EVENT_ENTRY, .time = time, .function = function});
}

void builder_exit(struct trace_builder *builder, uint64_t time)
{
	builder_event(builder, (struct event){.kind = EVENT_EXIT, .time = time});
}

void builder_call(struct trace_builder *builder, uint64_t start, uint64_t end, const char *symbol)
{
	builder_enter(builder, start, symbol);
	builder_exit(builder, end);
}

static uint8_t parse_flags(const char *letters)
{
	uint8_t flags = 0;

	for (; letters && *letters; letters++)
		flags |= 1 << strcspn(FLAG_LETTERS, (char[]){*letters, 0});
	return flags;
}

static struct event parse_word(struct trace_builder *builder, char *word)
{
	struct event event = {.time = strtoull(word, &word, 10)};

	assert_int_equal(*word++, ':');
	char *what = strsep(&word, "/");
	event.flags = parse_flags(word);
	switch (*what) {
	case '}':
		event.kind = EVENT_EXIT;
		break;
	case '-':
		event.kind = EVENT_SUSPEND;
		break;
	case '+':
		event.kind = EVENT_RESUME;
		event.thread = strtoul(what + 1, NULL, 10);
		break;
	case '#':
		event.kind = EVENT_MARK;
		event.function = strtoul(what + 1, &what, 10);
		event.duration = *what ? strtoull(what + 1, NULL, 10) : 0;
		break;
	default:
		event.function = builder_function(builder, what);
	}
	return event;
}

void builder_script(struct trace_builder *builder, const char *script)
{
	AUTO_FREE char *copy = xstrdup(script);
	char *rest = copy;

	for (char *word; (word = strsep(&rest, " \t\n"));) {
		if (strcmp(word, "|") == 0)
			builder_flush(builder);
		else if (*word)
			builder_event(builder, parse_word(builder, word));
	}
}

void builder_flush(struct trace_builder *builder)
{
	trace_writer_flush(builder->writer, &builder->status);
}

void builder_finish(struct trace_builder *builder)
{
	if (builder->writer)
		assert_no_error(trace_writer_finish(TAKE(builder->writer), &builder->status));
}

struct trace *builder_open(struct trace_builder *builder)
{
	builder_finish(builder);
	trace_close(TAKE(builder->trace));
	assert_no_error(trace_open(builder->directory, DEMANGLE_SIMPLE, &builder->trace));
	return builder->trace;
}

static void put_word(struct text *out, const struct trace *trace, const struct event *event)
{
	text_printf(out, "%s%" PRIu64 ":", out->length ? " " : "", event->time);
	if (event->kind == EVENT_ENTRY)
		text_puts(out, trace->functions.items[event->function].name);
	else if (event->kind == EVENT_RESUME)
		text_printf(out, "+%u", event->thread);
	else if (event->kind == EVENT_MARK)
		text_printf(out, "#%u,%" PRIu64, event->function, event->duration);
	else
		text_putc(out, event->kind == EVENT_EXIT ? '}' : '-');
	if (event->flags)
		text_putc(out, '/');
	for (size_t bit = 0; FLAG_LETTERS[bit]; bit++)
		if (event->flags & 1 << bit)
			text_putc(out, FLAG_LETTERS[bit]);
}

void script_of_batch(struct text *out, const struct trace *trace, const struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		put_word(out, trace, &batch->events[i]);
}

struct transcript {
	const struct trace *trace;
	struct text *script;
};

static bool transcribe(void *context, const struct batch *batch)
{
	const struct transcript *transcript = context;

	script_of_batch(transcript->script, transcript->trace, batch);
	return true;
}

void assert_script(const struct reader *reader, const char *expected)
{
	AUTO_TEXT struct text script = {0};
	struct transcript transcript = {reader->trace, &script};

	assert_no_error(reader_by_stream(reader, transcribe, &transcript));
	assert_string_equal(text_string(&script), expected);
}

int builder_set_up(void **state)
{
	*state = builder_create();
	return 0;
}

int builder_tear_down(void **state)
{
	builder_destroy(*state);
	return 0;
}
