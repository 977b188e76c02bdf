/* Finds each buffer's packets in the file, where some were lost, and who ran on each CPU. */
#include <assert.h>

#include "utils/pt/recording.h"

#define MAX_PADDING 7
/* How much of a snapshot's end is looked for in the next one. */
#define OVERLAP_PROBE_SIZE 512

struct buffer_progress {
	uint64_t end;            /* the offset, in all that it has held, after its last span */
	VECTOR(uint64_t) losses; /* offsets at which it was full, in order */
	size_t losses_passed;
};

struct buffer_reader {
	struct recording *recording;
	struct map by_owner;
	VECTOR(struct buffer_progress) progress; /* for each buffer */
};

static size_t buffer_of(struct buffer_reader *reader, int32_t cpu, int32_t tid)
{
	struct recording *recording = reader->recording;
	bool is_per_cpu = recording->info.is_per_cpu;
	uint32_t owner = is_per_cpu ? cpu : tid;
	const uint64_t *known = map_find(&reader->by_owner, owner);

	if (known)
		return *known;
	map_set(&reader->by_owner, owner, recording->buffers.count);
	*vector_add(&recording->buffers) =
		(struct packet_buffer){.cpu = is_per_cpu ? cpu : -1, .tid = tid};
	return recording->buffers.count - 1;
}

static struct buffer_progress *progress_of(struct buffer_reader *reader, size_t buffer)
{
	vector_extend_to(&reader->progress, buffer + 1);
	assert(reader->progress.items);
	return &reader->progress.items[buffer];
}

static void read_loss(struct buffer_reader *reader, struct perf_record *record)
{
	struct perf_context context = perf_record_context(&reader->recording->file, record);
	uint64_t offset = bytes_fixed(&record->body, sizeof(uint64_t));
	uint64_t size = bytes_fixed(&record->body, sizeof(uint64_t));

	if (!(bytes_fixed(&record->body, sizeof(uint64_t)) & PERF_AUX_FLAG_TRUNCATED))
		return;

	struct buffer_progress *progress =
		progress_of(reader, buffer_of(reader, context.cpu, context.origin.tid));

	vector_push(&progress->losses, offset + size);
}

static void read_switch(struct buffer_reader *reader, struct perf_record *record)
{
	struct perf_context context = perf_record_context(&reader->recording->file, record);
	struct task_switch change = {context.origin.time, context.origin.tid};
	int32_t named[2];

	if (!reader->recording->info.is_per_cpu)
		return;
	bytes_read(&record->body, named, sizeof(named));
	if (record->header.type == PERF_RECORD_ITRACE_START)
		change.tid = named[1];
	else if (record->header.misc & PERF_RECORD_MISC_SWITCH_OUT)
		change.tid = record->header.type == PERF_RECORD_SWITCH ? -1 : named[1];
	/* The idle task is not traced, and neither is one that no other record knows. */
	if (recording_thread(reader->recording, change.tid, change.time) == NO_ID)
		change.tid = -1;

	size_t index = buffer_of(reader, context.cpu, -1);

	vector_push(&reader->recording->buffers.items[index].switches, change);
}

/* Snapshots of a ring repeat what was not overwritten between them. */
static void add_snapshot(const struct recording *recording, struct packet_buffer *buffer,
			 struct packet_span span)
{
	const uint8_t *file = recording->file.whole.next;
	struct packet_span *last = buffer->spans.count ? vector_last(&buffer->spans) : NULL;
	const uint8_t *repeat = NULL;

	if (last && last->size >= OVERLAP_PROBE_SIZE + MAX_PADDING)
		repeat = memmem(file + span.file_offset, span.size,
				file + last->file_offset + last->size - MAX_PADDING -
					OVERLAP_PROBE_SIZE,
				OVERLAP_PROBE_SIZE);
	if (repeat) {
		uint64_t skipped = repeat + OVERLAP_PROBE_SIZE - (file + span.file_offset);

		last->size -= MAX_PADDING;
		span.file_offset += skipped;
		span.size -= skipped;
	}
	span.follows_loss = last && !repeat;
	vector_push(&buffer->spans, span);
}

static void add_streamed(struct packet_buffer *buffer, struct buffer_progress *progress,
			 struct packet_span span, uint64_t offset)
{
	struct packet_span *last = buffer->spans.count ? vector_last(&buffer->spans) : NULL;

	/* Padding counts in a record's size, but not in the next one's offset. */
	if (last && progress->end - offset <= MIN(MAX_PADDING, last->size))
		last->size -= progress->end - offset;
	else
		span.follows_loss = offset != 0;
	progress->end = offset + span.size;

	for (; progress->losses_passed < progress->losses.count; progress->losses_passed++) {
		uint64_t loss = progress->losses.items[progress->losses_passed];
		struct packet_span before = span;

		before.size = loss > offset ? loss - offset : 0;
		if (before.size > span.size)
			break;
		vector_push(&buffer->spans, before);
		span.file_offset += before.size;
		span.size -= before.size;
		span.follows_loss = true;
		offset += before.size;
	}
	vector_push(&buffer->spans, span);
}

static void read_packets(struct buffer_reader *reader, struct perf_record *record)
{
	struct recording *recording = reader->recording;
	struct auxtrace_record header;

	bytes_read(&record->body, &header, sizeof(header));
	if (!header.size)
		return;

	size_t index = buffer_of(reader, header.cpu, header.tid);
	struct packet_buffer *buffer = &recording->buffers.items[index];
	struct packet_span span = {
		.file_offset = record->attached.next - recording->file.whole.next,
		.size = record->attached.left,
		.reference = header.reference,
	};

	buffer->tid = header.tid;
	if (recording->info.is_snapshot)
		add_snapshot(recording, buffer, span);
	else
		add_streamed(buffer, progress_of(reader, index), span, header.offset);
}

static int compare_switches(const void *left, const void *right)
{
	const struct task_switch *a = left;
	const struct task_switch *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->tid, b->tid);
}

static void finish_buffer(struct packet_buffer *buffer)
{
	uint64_t position = 0;

	vector_for_each(span, &buffer->spans) {
		span->position = position;
		position += span->size;
	}
	vector_sort(&buffer->switches, compare_switches);
}

/* A process inherits the calls of its creator, whose buffer must so be decoded first. */
static int compare_buffers(const void *left, const void *right, void *recording)
{
	const struct packet_buffer *a = left;
	const struct packet_buffer *b = right;

	return COMPARE(a->cpu, b->cpu)
		       ?: COMPARE(recording_thread(recording, a->tid, 0),
				  recording_thread(recording, b->tid, 0));
}

void recording_read_buffers(struct recording *recording)
{
	struct buffer_reader reader = {.recording = recording};
	struct bytes records = recording->file.records;
	struct perf_record record;

	while (perf_next_record(&records, &record)) {
		uint32_t type = record.header.type;

		if (type == PERF_RECORD_AUX)
			read_loss(&reader, &record);
		if (type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE ||
		    type == PERF_RECORD_ITRACE_START)
			read_switch(&reader, &record);
	}
	for (records = recording->file.records; perf_next_record(&records, &record);)
		if (record.header.type == TOOL_RECORD_AUXTRACE)
			read_packets(&reader, &record);

	vector_for_each(buffer, &recording->buffers)
		finish_buffer(buffer);
	vector_sort_with(&recording->buffers, compare_buffers, recording);
	vector_for_each(progress, &reader.progress)
		vector_deinit(&progress->losses);
	vector_deinit(&reader.progress);
	map_deinit(&reader.by_owner);
}

const struct packet_span *packet_buffer_span(const struct packet_buffer *buffer, uint64_t position)
{
	const struct packet_span *spans = buffer->spans.items;

	return &spans[FIRST_WHERE(i, 1, buffer->spans.count, spans[i].position > position) - 1];
}

/* Not through the mapping, whose pages would add up to the size of the file. */
void recording_read_packets(const struct recording *recording, const struct packet_buffer *buffer,
			    uint64_t position, size_t size, uint8_t *out)
{
	while (size) {
		const struct packet_span *span = packet_buffer_span(buffer, position);
		uint64_t start = position - span->position;
		ssize_t done = pread(recording->fd, out, MIN(size, span->size - start),
				     (off_t)(span->file_offset + start));

		if (done <= 0)
			break;
		position += done;
		out += done;
		size -= done;
	}
	memset(out, 0, size);
}
