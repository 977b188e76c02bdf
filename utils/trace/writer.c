#include "utils/trace/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "utils/trace/catalog.h"
#include "utils/trace/chunk.h"
#include "utils/trace/directory.h"
#include "utils/trace/encoder.h"
#include "utils/trace/status.h"

/* For the columns of all streams together. */
#define BUFFER_BUDGET ((size_t)16 << 20)

struct stream_writer {
	struct trace_writer *writer;
	uint32_t id;
	size_t place; /* in the writer's open streams */
	struct stream_record record;
	struct encoder encoder;
	size_t memory; /* its share of the writer's */
};

struct trace_writer {
	struct claim claim;
	int fds[TRACE_FILES];
	uint64_t sizes[TRACE_FILES];
	struct error *error; /* after the first, only the status is written */
	uint64_t written_events;
	uint64_t unwritten_events;

	uint32_t module_count;
	uint32_t function_count;
	uint32_t thread_count;
	uint32_t stream_count;
	uint32_t fiber_count;
	struct text pending_meta;

	VECTOR(struct stream_writer *) open_streams;
	size_t memory;
	ZSTD_CCtx *compressor;
	struct text columns;
	struct text chunk;
};

static void keep_errno(struct trace_writer *writer, enum trace_file file)
{
	if (!writer->error)
		writer->error = error_from_errno("cannot write %s/%s", writer->claim.path,
						 trace_file_name(file));
}

/* Appends whole records or nothing, and empties the text. */
static void append(struct trace_writer *writer, enum trace_file file, struct text *records)
{
	size_t size = records->length;

	records->length = 0;
	if (writer->error)
		return;
	if (write_at(writer->fds[file], records->data, size, writer->sizes[file])) {
		writer->sizes[file] += size;
		return;
	}
	keep_errno(writer, file);
	/* If even this fails, readers take the half record for damage. */
	if (ftruncate(writer->fds[file], (off_t)writer->sizes[file]) != 0)
		keep_errno(writer, file);
}

static void store_status(struct trace_writer *writer, struct trace_status *status)
{
	status->losses[LOSS_UNWRITTEN] = writer->unwritten_events;
	struct stored_status stored = {
		.status = *status,
		.meta_size = writer->sizes[FILE_META],
		.events_size = writer->sizes[FILE_EVENTS],
		.event_count = writer->written_events,
	};

	if (!status_write(writer->fds[FILE_STATUS], &stored))
		keep_errno(writer, FILE_STATUS);
}

static void create_file(struct trace_writer *writer, enum trace_file file)
{
	AUTO_FREE char *path = xasprintf("%s/%s", writer->claim.path, trace_file_name(file));
	AUTO_TEXT struct text header = {0};

	writer->fds[file] = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (writer->fds[file] < 0) {
		keep_errno(writer, file);
		return;
	}
	/* A file system without locks only keeps readers from knowing that the trace is live. */
	if (file == FILE_STATUS)
		flock(writer->fds[file], LOCK_EX);
	put_file_header(&header, file);
	append(writer, file, &header);
}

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
	for (enum trace_file file = 0; file < TRACE_FILES; file++)
		close_at_exit(&writer->fds[file]);
	claim_deinit(&writer->claim);
	error_destroy(writer->error);
	ZSTD_freeCCtx(writer->compressor);
	text_deinit(&writer->pending_meta);
	text_deinit(&writer->columns);
	text_deinit(&writer->chunk);
	free(writer);
}

struct error *trace_writer_create(const char *directory, struct trace_writer **writer)
{
	struct claim claim;

	TRY(claim_init(&claim, directory));
	struct trace_writer *created = xcalloc(1, sizeof(*created));
	created->claim = claim;
	created->compressor = chunk_compressor_create();
	for (enum trace_file file = 0; file < TRACE_FILES; file++) {
		created->fds[file] = -1;
		if (!created->error)
			create_file(created, file);
	}
	if (!created->error)
		store_status(created, &(struct trace_status){0});

	struct error *error = TAKE(created->error);
	if (!error)
		*writer = created;
	else if (error->errno_value == EEXIST)
		free_writer(created); /* another recorder came first, and the files are its own */
	else
		trace_writer_discard(created);
	return error;
}

void trace_writer_discard(struct trace_writer *writer)
{
	claim_undo(&writer->claim);
	free_writer(writer);
}

struct error *trace_writer_finish(struct trace_writer *writer, struct trace_status *status)
{
	claim_confirm(&writer->claim);
	while (writer->open_streams.count)
		stream_writer_destroy(*vector_last(&writer->open_streams));
	status->finished = true;
	trace_writer_flush(writer, status);

	struct error *error = TAKE(writer->error);
	free_writer(writer);
	return error;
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
	AUTO_FREE char *path = side_file_path(writer->claim.path, name);
	int created = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (created < 0)
		return error_from_errno("cannot create %s", path);
	*fd = created;
	return NULL;
}

static void pack_chunk(struct trace_writer *writer, const struct stream_writer *stream)
{
	struct chunk_header header = {
		.stream = stream->id,
		.fiber = stream->record.fiber,
		.function_count = writer->function_count,
		.thread_count = writer->thread_count,
		.chunk = stream->encoder.chunk,
	};

	writer->columns.length = 0;
	put_chunk_columns(&writer->columns, writer->compressor, stream->encoder.columns);
	header.chunk.file_size = writer->columns.length;
	put_chunk_header(&writer->chunk, &header);
	text_append(&writer->chunk, writer->columns.data, writer->columns.length);
}

static void write_chunk(struct stream_writer *stream)
{
	struct trace_writer *writer = stream->writer;
	uint32_t event_count = stream->encoder.chunk.event_count;

	if (!event_count)
		return;
	claim_confirm(&writer->claim);
	encoder_seal(&stream->encoder);
	if (!writer->error)
		pack_chunk(writer, stream);
	append(writer, FILE_META, &writer->pending_meta);
	append(writer, FILE_EVENTS, &writer->chunk);
	if (writer->error)
		writer->unwritten_events += event_count;
	else
		writer->written_events += event_count;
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

void trace_writer_flush(struct trace_writer *writer, struct trace_status *status)
{
	vector_for_each(stream, &writer->open_streams)
		write_and_release(*stream);
	append(writer, FILE_META, &writer->pending_meta);
	store_status(writer, status);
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
	vector_push(&writer->open_streams, stream);
	put_stream(&writer->pending_meta, stream->id, &stream->record);
	return stream;
}

void stream_writer_destroy(struct stream_writer *stream)
{
	if (!stream)
		return;
	struct trace_writer *writer = stream->writer;
	struct stream_writer *last = writer->open_streams.items[--writer->open_streams.count];

	last->place = stream->place;
	writer->open_streams.items[last->place] = last;
	write_and_release(stream);
	stream->record.is_closed = true;
	stream->record.event_count = stream->encoder.chunk.earlier_events;
	put_stream(&writer->pending_meta, stream->id, &stream->record);
	free_stream(stream);
}

void stream_writer_append(struct stream_writer *stream, const struct event *events, size_t count)
{
	for (size_t done = 0; done < count;) {
		done += encoder_append(&stream->encoder, events + done, count - done);
		if (encoder_is_full(&stream->encoder))
			write_chunk(stream);
	}
	account_memory(stream);
	if (stream->writer->memory > BUFFER_BUDGET)
		relieve_memory(stream->writer);
}

bool stream_writer_has_open_calls(const struct stream_writer *stream)
{
	return stream->encoder.stack.count;
}
