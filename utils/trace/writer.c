#include "utils/trace/writer.h"

#include <fcntl.h>

#include "utils/trace/catalog.h"
#include "utils/trace/chunk.h"
#include "utils/trace/encoder.h"
#include "utils/trace/history.h"
#include "utils/trace/store.h"

/* For the columns of all streams together. */
#define BUFFER_BUDGET ((size_t)16 << 20)
/* A small trace needs small chunks, as it keeps or loses them whole. */
#define BUDGETS_IN_A_LIMIT 4

struct stream_writer {
	struct trace_writer *writer;
	uint32_t id;
	size_t place; /* in the writer's open streams */
	struct stream_record record;
	struct encoder encoder;
	size_t memory;           /* its share of the writer's */
	uint64_t written_until;  /* the time of the last event in its chunks so far */
	uint64_t end_in_history; /* the chunks that were added when it ended inside a call, or 0 */
};

struct trace_writer {
	/* Chunks go to the one or the other. With a history, all of `meta` stays pending. */
	struct store store;
	struct history *history;
	char *directory;
	uint64_t unwritten_events;

	uint32_t module_count;
	uint32_t function_count;
	uint32_t thread_count;
	uint32_t stream_count;
	uint32_t fiber_count;
	struct text pending_meta;

	VECTOR(struct stream_writer *) open_streams;
	size_t memory;
	size_t budget;
	struct chunk_packer packer;
	struct text columns;
	struct text chunk;
};

static void free_stream(struct stream_writer *stream)
{
	encoder_deinit(&stream->encoder);
	free(stream);
}

static void free_writer(struct trace_writer *writer)
{
	vector_for_each(stream, &writer->open_streams)
		free_stream(*stream);
	vector_deinit(&writer->open_streams);
	history_destroy(writer->history);
	free(writer->directory);
	chunk_packer_deinit(&writer->packer);
	text_deinit(&writer->pending_meta);
	text_deinit(&writer->columns);
	text_deinit(&writer->chunk);
	free(writer);
}

struct error *trace_writer_create(const char *directory, struct trace_writer **writer)
{
	struct store store;

	TRY(store_init(&store, directory));
	*writer = xcalloc(1, sizeof(**writer));
	(*writer)->store = store;
	(*writer)->directory = xstrdup(directory);
	(*writer)->budget = BUFFER_BUDGET;
	return NULL;
}

void trace_writer_discard(struct trace_writer *writer)
{
	if (!writer->history)
		store_discard(&writer->store);
	free_writer(writer);
}

static struct error *finish_history(struct trace_writer *writer, struct trace_status *status)
{
	struct snapshot *snapshot = trace_writer_snapshot(writer);
	struct error *error = snapshot_write(snapshot, writer->directory, status);

	snapshot_destroy(snapshot);
	return error;
}

static struct error *finish_store(struct trace_writer *writer, struct trace_status *status)
{
	while (writer->open_streams.count)
		stream_writer_destroy(*vector_last(&writer->open_streams));
	status->finished = true;
	trace_writer_flush(writer, status);
	return store_deinit(&writer->store);
}

struct error *trace_writer_finish(struct trace_writer *writer, struct trace_status *status)
{
	struct error *error =
		writer->history ? finish_history(writer, status) : finish_store(writer, status);

	free_writer(writer);
	return error;
}

void trace_writer_limit_size(struct trace_writer *writer, uint64_t size)
{
	writer->store.limit = size;
	writer->budget = MIN(writer->budget, size / BUDGETS_IN_A_LIMIT);
}

bool trace_writer_is_at_limit(const struct trace_writer *writer)
{
	return writer->store.is_at_limit;
}

void trace_writer_keep_latest(struct trace_writer *writer, uint64_t size)
{
	store_discard(&writer->store);
	writer->history = history_create(size);
	writer->budget = MIN(writer->budget, size / BUDGETS_IN_A_LIMIT);
}

void trace_writer_add_fact(struct trace_writer *writer, const struct trace_fact *fact)
{
	put_fact(&writer->pending_meta, fact);
}

uint32_t trace_writer_add_module(struct trace_writer *writer, const struct trace_module *module)
{
	put_module(&writer->pending_meta, writer->module_count, module);
	return writer->module_count++;
}

uint32_t trace_writer_add_function(struct trace_writer *writer,
				   const struct trace_function *function)
{
	put_function(&writer->pending_meta, writer->function_count, function);
	return writer->function_count++;
}

uint32_t trace_writer_add_thread(struct trace_writer *writer, const struct trace_thread *thread)
{
	put_thread(&writer->pending_meta, writer->thread_count, thread);
	return writer->thread_count++;
}

void trace_writer_update_thread(struct trace_writer *writer, uint32_t id,
				const struct trace_thread *thread)
{
	put_thread(&writer->pending_meta, id, thread);
}

void trace_writer_add_note(struct trace_writer *writer, const struct trace_note *note)
{
	put_note(&writer->pending_meta, note);
}

void trace_writer_add_edge(struct trace_writer *writer, const struct trace_edge *edge)
{
	put_edge(&writer->pending_meta, edge);
}

struct error *trace_writer_create_side_file(struct trace_writer *writer, const char *name, int *fd)
{
	AUTO_FREE char *path = side_file_path(writer->directory, name);
	int created = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (created < 0)
		return error_from_errno("cannot create %s", path);
	*fd = created;
	return NULL;
}

/* Leaves the packed columns in `writer->columns`. */
static struct chunk_header pack_chunk(struct trace_writer *writer,
				      const struct stream_writer *stream, struct encoder *encoder)
{
	encoder_seal(encoder);

	struct chunk_header header = {
		.stream = stream->id,
		.fiber = stream->record.fiber,
		.function_count = writer->function_count,
		.thread_count = writer->thread_count,
		.chunk = encoder->chunk,
	};

	writer->columns.length = 0;
	put_chunk_columns(&writer->columns, &writer->packer, encoder->columns);
	header.chunk.file_size = writer->columns.length;
	return header;
}

static bool store_chunk(struct trace_writer *writer, struct stream_writer *stream)
{
	claim_confirm(&writer->store.claim);
	if (!store_append(&writer->store, FILE_META, &writer->pending_meta))
		return false;

	struct chunk_header header = pack_chunk(writer, stream, &stream->encoder);

	put_chunk_header(&writer->chunk, &header);
	text_append(&writer->chunk, writer->columns.data, writer->columns.length);
	return store_append(&writer->store, FILE_EVENTS, &writer->chunk);
}

static void write_chunk(struct stream_writer *stream)
{
	struct trace_writer *writer = stream->writer;
	uint32_t event_count = stream->encoder.chunk.event_count;

	if (!event_count)
		return;
	if (writer->history) {
		struct chunk_header header = pack_chunk(writer, stream, &stream->encoder);

		history_add(writer->history, &header, &writer->columns, stream->written_until);
		stream->written_until = header.chunk.end_time;
	} else if (store_chunk(writer, stream)) {
		writer->store.written_events += event_count;
	} else {
		writer->unwritten_events += event_count;
	}
	encoder_next_chunk(&stream->encoder);
}

static void account_memory(struct stream_writer *stream)
{
	stream->writer->memory -= stream->memory;
	stream->memory = encoder_memory(&stream->encoder);
	stream->writer->memory += stream->memory;
}

static void write_and_release(struct stream_writer *stream)
{
	write_chunk(stream);
	encoder_release(&stream->encoder);
	account_memory(stream);
}

static void remove_stream(struct stream_writer *stream)
{
	struct trace_writer *writer = stream->writer;
	struct stream_writer *last = writer->open_streams.items[--writer->open_streams.count];

	last->place = stream->place;
	writer->open_streams.items[last->place] = last;
	free_stream(stream);
}

static void forget_ended_streams(struct trace_writer *writer)
{
	for (size_t i = writer->open_streams.count; i; i--) {
		struct stream_writer *stream = writer->open_streams.items[i - 1];

		if (stream->end_in_history &&
		    stream->end_in_history < history_forgotten(writer->history))
			remove_stream(stream);
	}
}

void trace_writer_flush(struct trace_writer *writer, struct trace_status *status)
{
	vector_for_each(stream, &writer->open_streams)
		write_and_release(*stream);
	if (writer->history) {
		forget_ended_streams(writer);
		return;
	}
	store_append(&writer->store, FILE_META, &writer->pending_meta);
	status->losses[writer->store.is_at_limit ? LOSS_OVER_LIMIT : LOSS_UNWRITTEN] =
		writer->unwritten_events;
	store_status(&writer->store, status);
}

/* A thread that has been in one call for longer than the history lasts is worth seeing too. */
static void add_idle_stream(struct snapshot *snapshot, struct stream_writer *stream)
{
	static const char text[] = "no call begins or ends here in this snapshot";
	struct event mark = {
		.time = snapshot_start_time(snapshot),
		.kind = EVENT_MARK,
		.function = MARK_TEXT,
		.payload = (const uint8_t *)text,
		.payload_size = sizeof(text) - 1,
	};
	struct encoder copy = stream->encoder;

	copy.stack = (__typeof__(copy.stack)){0};
	vector_for_each(call, &stream->encoder.stack)
		vector_push(&copy.stack, *call);
	encoder_append(&copy, &mark, 1);

	struct chunk_header header = pack_chunk(stream->writer, stream, &copy);

	snapshot_add(snapshot, &header, &stream->writer->columns, stream->written_until);
	encoder_deinit(&copy);
}

struct snapshot *trace_writer_snapshot(struct trace_writer *writer)
{
	vector_for_each(stream, &writer->open_streams)
		write_and_release(*stream);

	struct snapshot *snapshot = snapshot_create(writer->history, &writer->pending_meta);

	vector_for_each(stream, &writer->open_streams) {
		if (stream_writer_has_open_calls(*stream) &&
		    !snapshot_has_stream(snapshot, (*stream)->id))
			add_idle_stream(snapshot, *stream);
	}
	return snapshot;
}

static void describe_stream(const struct stream_writer *stream)
{
	if (!stream->writer->history)
		put_stream(&stream->writer->pending_meta, stream->id, &stream->record);
}

/* Frees at least half of the memory, and spares the streams that would make tiny chunks. */
static void relieve_memory(struct trace_writer *writer)
{
	size_t threshold = writer->memory / writer->open_streams.count / 2;

	vector_for_each(stream, &writer->open_streams)
		if ((*stream)->memory >= threshold)
			write_and_release(*stream);
}

struct stream_writer *stream_writer_create(struct trace_writer *writer, uint32_t thread,
					   bool is_fiber)
{
	struct stream_writer *stream = xcalloc(1, sizeof(*stream));

	stream->writer = writer;
	stream->id = writer->stream_count++;
	stream->place = writer->open_streams.count;
	stream->record.thread = thread;
	stream->record.fiber = is_fiber ? ++writer->fiber_count : 0;
	stream->encoder.thread = thread;
	stream->encoder.always_checkpoints = writer->history;
	vector_push(&writer->open_streams, stream);
	describe_stream(stream);
	return stream;
}

void stream_writer_destroy(struct stream_writer *stream)
{
	if (!stream)
		return;
	write_and_release(stream);
	/* Snapshots show where it stood, for as long as the history reaches back to its end. */
	if (stream->writer->history && stream_writer_has_open_calls(stream)) {
		stream->end_in_history = history_added(stream->writer->history);
		return;
	}
	stream->record.is_closed = true;
	stream->record.event_count = stream->encoder.chunk.earlier_events;
	describe_stream(stream);
	remove_stream(stream);
}

void stream_writer_append(struct stream_writer *stream, const struct event *events, size_t count)
{
	for (size_t done = 0; done < count;) {
		done += encoder_append(&stream->encoder, events + done, count - done);
		if (encoder_is_full(&stream->encoder))
			write_chunk(stream);
	}
	account_memory(stream);
	if (stream->writer->memory > stream->writer->budget)
		relieve_memory(stream->writer);
}

bool stream_writer_has_open_calls(const struct stream_writer *stream)
{
	return stream->encoder.stack.count;
}
