#include "utils/trace/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "utils/trace/chunk.h"
#include "utils/trace/directory.h"
#include "utils/trace/files.h"
#include "utils/trace/writer.h"

#define META_READ_SIZE ((size_t)64 << 10)
/* Enough for the headers of several small chunks, and little wasted on a large one. */
#define EVENTS_READ_SIZE 1024

static bool add_chunk(struct trace *trace, const struct chunk_header *header)
{
	const struct trace_chunk *chunk = &header->chunk;

	if (!catalog_expect(trace, header->function_count, header->thread_count,
			    header->stream + 1ULL))
		return false;
	struct trace_stream *stream = &trace->streams.items[header->stream];
	if (chunk->earlier_events < trace_stream_indexed_events(stream) ||
	    chunk->start_time < stream->chunks.last.end_time)
		return false;
	if (stream->thread == NO_ID) {
		stream->thread = chunk->first_thread;
		stream->fiber = header->fiber;
	}
	chunk_list_add(&stream->chunks, chunk);
	if (!trace->event_count || chunk->start_time < trace->start_time)
		trace->start_time = chunk->start_time;
	trace->event_count += chunk->event_count;
	trace->clock_step = chunk->clock_step;
	return true;
}

enum verdict {
	TAKEN,
	DAMAGED,
	NOT_YET_WRITTEN,
};

/* Moves the scanner past the columns, which are checked only when they are read. */
static enum verdict take_chunk(struct trace *trace, struct record_scanner *scanner,
			       const struct record *record)
{
	struct chunk_header header;

	if (!chunk_header_parse(record->body, &header))
		return DAMAGED;
	if (header.chunk.file_size > scanner->end - scanner->offset)
		return scanner->is_growing ? NOT_YET_WRITTEN : DAMAGED;
	header.chunk.file_offset = scanner->offset;
	if (!add_chunk(trace, &header))
		return DAMAGED;
	scanner->offset += header.chunk.file_size;
	return TAKEN;
}

static enum verdict take_record(struct trace *trace, enum trace_file file,
				struct record_scanner *scanner, struct record *record)
{
	if (file == FILE_META)
		return catalog_add(trace, record) ? TAKEN : DAMAGED;
	if (record->kind == RECORD_CHUNK)
		return take_chunk(trace, scanner, record);
	/* Columns are met only if their header was lost. */
	return record->kind == RECORD_COLUMNS ? DAMAGED : TAKEN;
}

static void scan(struct trace *trace, enum trace_file file)
{
	struct trace_files *files = trace->files;
	struct record_scanner scanner = {
		.fd = files->fds[file],
		.offset = files->scanned[file],
		.end = files->sizes[file],
		.is_growing = trace->is_live,
		.read_size = file == FILE_META ? META_READ_SIZE : EVENTS_READ_SIZE,
	};

	for (;;) {
		struct record record;
		uint64_t skipped;
		bool found = record_scanner_next(&scanner, &record, &skipped);

		losses_note_damage(trace, file, files->scanned[file], skipped);
		uint64_t start = files->scanned[file] += skipped;
		if (!found)
			break;
		enum verdict verdict = take_record(trace, file, &scanner, &record);
		if (verdict == NOT_YET_WRITTEN)
			break;
		if (verdict == DAMAGED)
			losses_note_damage(trace, file, start, scanner.offset - start);
		files->scanned[file] = scanner.offset;
	}
	record_scanner_deinit(&scanner);
}

static struct error *measure(struct trace *trace, enum trace_file file)
{
	struct trace_files *files = trace->files;
	struct stat info = {0};

	if (files->fds[file] >= 0 && fstat(files->fds[file], &info) != 0)
		return error_from_errno("cannot read %s/%s", trace->directory,
					trace_file_name(file));
	trace->size_on_disk += info.st_size - files->sizes[file];
	files->sizes[file] = info.st_size;
	return NULL;
}

static void note_cut(struct trace *trace, enum trace_file file, uint64_t written)
{
	uint64_t size = MAX(trace->files->sizes[file], FILE_HEADER_SIZE);

	if (written > size)
		losses_note_damage(trace, file, size, written - size);
}

/* In the reverse of the order of writing, so that nothing is seen before what it refers to. */
struct error *trace_refresh(struct trace *trace)
{
	struct trace_files *files = trace->files;

	if (files->is_complete)
		return NULL;
	bool is_locked = status_is_locked(files->fds[FILE_STATUS]);
	/* A read that meets a write fails its checksum, and leaves the last good status. */
	files->has_status = status_read(files->fds[FILE_STATUS], &files->stored);
	trace->is_live = is_locked && !files->stored.status.finished;
	TRY(measure(trace, FILE_STATUS));
	TRY(measure(trace, FILE_EVENTS));
	TRY(measure(trace, FILE_META));
	scan(trace, FILE_META);
	scan(trace, FILE_EVENTS);
	catalog_complete(trace);
	vector_for_each(stream, &trace->streams) {
		uint64_t end = stream->chunks.count ? trace_stream_end_time(trace, stream) : 0;

		trace->end_time = MAX(trace->end_time, end);
	}
	if (!trace->is_live) {
		note_cut(trace, FILE_META, files->stored.meta_size);
		note_cut(trace, FILE_EVENTS, files->stored.events_size);
		files->is_complete = true;
	}
	losses_recount(trace);
	return NULL;
}

static struct error *open_file(struct trace *trace, int directory_fd, enum trace_file file)
{
	int fd = trace_file_open(directory_fd, file);

	if (fd < 0 && errno != ENOENT)
		return error_from_errno("cannot read %s/%s", trace->directory,
					trace_file_name(file));
	trace->files->fds[file] = fd;
	trace->files->scanned[file] = FILE_HEADER_SIZE;

	struct file_header header = file_header_read(fd, file);
	if (!header.is_intact)
		losses_note_damage(trace, file, 0, FILE_HEADER_SIZE);
	else if (header.major > FORMAT_MAJOR)
		return error_create(ERROR_UNSUPPORTED,
				    "%s has trace format %u, and this ftr reads only format %u: "
				    "read it with a newer ftr",
				    trace->directory, header.major, FORMAT_MAJOR);
	return NULL;
}

static struct error *load(struct trace *trace)
{
	AUTO_CLOSE int directory_fd = -1;

	TRY(directory_open_trace(trace->directory, &directory_fd));
	for (enum trace_file file = 0; file < TRACE_FILES; file++)
		TRY(open_file(trace, directory_fd, file));
	return trace_refresh(trace);
}

struct error *trace_open(const char *directory, enum demangle_style style, struct trace **trace)
{
	struct trace *opened = xcalloc(1, sizeof(*opened));

	opened->directory = xstrdup(directory);
	opened->format_version = FORMAT_MAJOR;
	opened->clock_step = TRACE_CLOCK_STEP;
	opened->files = xcalloc(1, sizeof(*opened->files));
	opened->files->style = style;
	opened->files->unknown_module = NO_ID;
	for (enum trace_file file = 0; file < TRACE_FILES; file++)
		opened->files->fds[file] = -1;
	pthread_mutex_init(&opened->files->damage_lock, NULL);

	struct error *error = load(opened);
	if (error)
		trace_close(opened);
	else
		*trace = opened;
	return error;
}

static void destroy_files(struct trace_files *files)
{
	for (enum trace_file file = 0; file < TRACE_FILES; file++)
		close_at_exit(&files->fds[file]);
	vector_for_each(memory, &files->owned)
		free(*memory);
	vector_deinit(&files->owned);
	shelf_deinit(&files->shelf);
	string_map_deinit(&files->name_ids);
	pthread_mutex_destroy(&files->damage_lock);
	vector_deinit(&files->damage);
	map_deinit(&files->damaged_chunks);
	free(files);
}

void trace_close(struct trace *trace)
{
	if (!trace)
		return;
	destroy_files(trace->files);
	vector_for_each(stream, &trace->streams)
		chunk_list_deinit(&stream->chunks);
	edge_table_deinit(&trace->edges);
	vector_deinit(&trace->notes);
	vector_deinit(&trace->streams);
	vector_deinit(&trace->threads);
	vector_deinit(&trace->names);
	vector_deinit(&trace->functions);
	vector_deinit(&trace->modules);
	vector_deinit(&trace->facts);
	free(trace->directory);
	free(trace);
}

const char *trace_fact(const struct trace *trace, const char *key)
{
	vector_for_each(fact, &trace->facts)
		if (strcmp(fact->key, key) == 0)
			return fact->value;
	return NULL;
}

struct error *trace_open_side_file(const struct trace *trace, const char *name, int *fd)
{
	AUTO_FREE char *path = side_file_path(trace->directory, name);
	int opened = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (opened < 0)
		return error_from_errno("cannot read %s", path);
	*fd = opened;
	return NULL;
}

const char *trace_program_name(const struct trace *trace)
{
	vector_for_each(thread, &trace->threads)
		if (thread->program != NO_ID)
			return trace->modules.items[thread->program].name;
	return trace->modules.count ? trace->modules.items[0].name : "<unknown>";
}

uint64_t trace_stream_indexed_events(const struct trace_stream *stream)
{
	return events_through(&stream->chunks.last);
}

uint64_t trace_stream_start_time(const struct trace *trace, const struct trace_stream *stream)
{
	struct trace_chunk first = chunk_list_at(&stream->chunks, 0);

	/* One that has lost its first chunks begins with calls from before those that are left. */
	if (!stream->chunks.count || first.earlier_events)
		return trace->start_time;
	return MAX(MIN(stream->start_time ?: first.start_time, first.start_time),
		   trace->start_time);
}

uint64_t trace_stream_end_time(const struct trace *trace, const struct trace_stream *stream)
{
	const struct trace_chunk *last = &stream->chunks.last;
	bool is_running =
		(last->flags & CHUNK_ENDS_IN_CALL) && !(last->flags & CHUNK_ENDS_SUSPENDED);

	if (!is_running || stream->written_events > trace_stream_indexed_events(stream))
		return last->end_time;
	return MAX(last->end_time, trace->threads.items[last->last_thread].end_time);
}

bool trace_has_only_counts(const struct trace *trace)
{
	return strcmp(trace_fact(trace, FACT_CLOCK) ?: "", CLOCK_NONE) == 0;
}

bool trace_has_scheduling(const struct trace *trace)
{
	return strcmp(trace_fact(trace, FACT_SCHEDULING) ?: "", SCHEDULING_RECORDED) == 0;
}
