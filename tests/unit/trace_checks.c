#include "tests/unit/trace_checks.h"

#include "utils/trace/plain_run.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "utils/trace/framing.h"

#define PARTS 3
#define CURSORS_PER_STREAM 4

struct stream_check {
	VECTOR(struct event) open;
	uint64_t time;
	uint64_t paused; /* the times in `open` are less the pauses before them */
};

struct check {
	const struct trace *trace;
	bool is_merged;
	VECTOR(struct stream_check) streams;
	uint64_t time;
	uint64_t calls;
	uint64_t digest; /* of all events, in any order */
};

static void check_exit(struct stream_check *stream, const struct event *exit)
{
	assert_true(stream->open.count);
	const struct event *entry = &stream->open.items[--stream->open.count];

	assert_true(exit->function == entry->function && exit->depth == entry->depth);
	assert_true(exit->duration == exit->time - stream->paused - entry->time &&
		    exit->self <= exit->duration);
	assert_true((exit->flags & ENTRY_FLAGS) == entry->flags);
}

static uint64_t digest_of(const struct event *event)
{
	uint64_t digest = event->time + event->self + event_weights(event).branches;

	for (size_t i = 0; i < event->payload_size; i++)
		digest = digest * 31 + event->payload[i];
	return digest * (event->kind + 1) + event->function + event->thread;
}

static void check_event(struct check *check, struct stream_check *stream, const struct event *event)
{
	const struct trace *trace = check->trace;

	assert_true(event->time >= MAX(stream->time, trace->start_time));
	assert_true(event->time <= trace->end_time);
	assert_true(event->thread < trace->threads.count && event->kind <= EVENT_MARK);
	assert_true(!check->is_merged || event->time >= check->time);
	if (is_pause(event)) {
		assert_true(event->duration <= event->time - stream->time);
		stream->paused += event->duration;
	}
	check->time = stream->time = event->time;
	check->digest += digest_of(event);
	if (event->kind == EVENT_EXIT) {
		check_exit(stream, event);
		return;
	}
	assert_true(event->depth == stream->open.count);
	if (event->kind == EVENT_ENTRY) {
		assert_true(event->function < trace->functions.count);
		check->calls += !(event->flags & EVENT_EARLIER);
		vector_push(&stream->open, *event);
		vector_last(&stream->open)->time -= stream->paused;
	}
}

static bool check_batch(void *context, const struct batch *batch)
{
	struct check *check = context;

	assert_true(batch->count && batch->stream < check->trace->streams.count);
	vector_extend_to(&check->streams, (size_t)batch->stream + 1);
	for (size_t i = 0; i < batch->count; i++)
		check_event(check, &check->streams.items[batch->stream], &batch->events[i]);
	return true;
}

static void end_check(struct check *check)
{
	vector_for_each(stream, &check->streams) {
		assert_int_equal(stream->open.count, 0);
		vector_deinit(&stream->open);
	}
	vector_deinit(&check->streams);
}

static void check_metadata(const struct trace *trace)
{
	vector_for_each(function, &trace->functions) {
		assert_true(function->module < trace->modules.count);
		assert_true(function->name_id < trace->names.count);
		assert_true(function->name_length == strlen(function->name));
	}
	vector_for_each(thread, &trace->threads)
		assert_true(thread->program == NO_ID || thread->program < trace->modules.count);
	vector_for_each(stream, &trace->streams)
		assert_true(stream->thread < trace->threads.count);
	vector_for_each(note, &trace->notes)
		assert_true(note->function < trace->functions.count);
	vector_for_each(edge, &trace->edges.all)
		assert_true(edge->callee < trace->functions.count &&
			    (edge->caller == NO_ID || edge->caller < trace->functions.count));
}

struct checked_run {
	struct check *check;
	uint32_t stream;
};

static void check_plain_event(void *context, const struct event *event)
{
	const struct checked_run *run = context;

	check_batch(run->check, &(struct batch){run->stream, event, 1});
}

static size_t check_run(void *check, uint32_t stream, struct decoder *decoder, size_t most)
{
	return plain_run(decoder, most, check_plain_event, &(struct checked_run){check, stream});
}

static uint64_t calls_in_parts(const struct reader *reader)
{
	struct reader hurried = *reader;
	struct check parts[PARTS];
	void *contexts[PARTS];
	uint64_t calls = 0;

	for (size_t i = 0; i < PARTS; i++) {
		parts[i] = (struct check){.trace = reader->trace};
		contexts[i] = &parts[i];
	}
	hurried.shortcut = check_run;
	assert_no_error(reader_in_parts(&hurried, check_batch, contexts, PARTS));
	for (size_t i = 0; i < PARTS; i++) {
		calls += parts[i].calls;
		end_check(&parts[i]);
	}
	return calls;
}

static void check_cursors(const struct reader *reader, uint32_t stream)
{
	size_t chunks = reader->trace->streams.items[stream].chunks.count;

	for (size_t chunk = 1; chunk < chunks; chunk += 1 + chunks / CURSORS_PER_STREAM) {
		struct cursor *cursor = cursor_create(reader, stream, chunk);
		struct check check = {.trace = reader->trace};
		struct batch batch;

		while (cursor_next(cursor, &batch))
			check_batch(&check, &batch);
		end_check(&check);
		cursor_destroy(cursor);
	}
}

uint64_t assert_reads_soundly(const struct reader *reader)
{
	struct check by_stream = {.trace = reader->trace};
	struct check by_time = {.trace = reader->trace, .is_merged = true};

	check_metadata(reader->trace);
	assert_no_error(reader_by_stream(reader, check_batch, &by_stream));
	assert_no_error(reader_by_time(reader, check_batch, &by_time));
	end_check(&by_stream);
	end_check(&by_time);
	assert_int_equal(by_time.digest, by_stream.digest);

	uint64_t in_parts = calls_in_parts(reader);

	/* At a cut a filter learns the callers from the stack column, which a forged chunk may
	 * belie. */
	if (!reader->filter || !filter_goes_by_path(reader->filter))
		assert_int_equal(in_parts, by_stream.calls);
	for (uint32_t stream = 0; stream < reader->trace->streams.count; stream++)
		check_cursors(reader, stream);
	return by_stream.calls;
}

void assert_loss_says(const struct trace *trace, const char *words)
{
	string_vector sentences = {0};
	AUTO_TEXT struct text all = {0};

	trace_describe_losses(trace, &sentences);
	vector_for_each(sentence, &sentences)
		text_printf(&all, "%s\n", *sentence);
	string_vector_deinit(&sentences);
	if (!strstr(text_string(&all), words))
		fail_msg("expected \"%s\" among:\n%s", words, text_string(&all));
}

void filtered_reader_init(struct filtered_reader *filtered, struct trace *trace,
			  enum rule_option option, const char *text)
{
	struct rule_text rule = {.option = option, .text = text};
	const struct filter_options options = {.texts = {.items = &rule, .count = 1}};

	assert_no_error(filter_rules_create(&options, &filtered->rules));
	assert_no_error(reader_init(&filtered->reader, trace, filtered->rules));
}

void filtered_reader_deinit(struct filtered_reader *filtered)
{
	reader_deinit(&filtered->reader);
	filter_rules_destroy(filtered->rules);
}

struct text load_file(const char *directory, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", directory, name);
	AUTO_CLOSE int fd = open(path, O_RDONLY);
	struct text bytes = {0};
	struct stat info;

	assert_int_equal(fstat(fd, &info), 0);
	bytes.length = read_at(fd, text_reserve(&bytes, info.st_size), info.st_size, 0);
	return bytes;
}

void store_file(const char *directory, const char *name, const void *bytes, size_t size)
{
	AUTO_FREE char *path = xasprintf("%s/%s", directory, name);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT, 0666);

	/* Emptying it first would make some file systems flush it when it is closed. */
	assert_true(fd >= 0 && write_at(fd, bytes, size, 0));
	assert_int_equal(ftruncate(fd, size), 0);
}

uint64_t random_below(uint64_t *state, uint64_t limit)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return (*state >> 24) % limit;
}
