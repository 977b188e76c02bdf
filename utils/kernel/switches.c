/*
 * There is one buffer for each CPU, not for each thread: threads inherit the events, so any number
 * of them costs no descriptors, and none is missed at its start.
 */
#include "utils/kernel/switches.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "utils/kernel/perf.h"

/* A record has 24 bytes, and the recorder looks every 10 ms at the least. */
#define LARGEST_BUFFER ((size_t)256 << 10)
#define SMALLEST_BUFFER ((size_t)32 << 10)
/* Clearing the pages delays the program's start, so many CPUs get smaller buffers. */
#define ALL_BUFFERS ((size_t)4 << 20)
/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
#define READS_LOSSES (1U << 4)

struct cpu_buffer {
	int fd;
	struct perf_event_mmap_page *control;
	size_t size; /* with the control page */
	uint64_t losses;
	bool is_after_gap;
};

struct switch_source {
	VECTOR(struct cpu_buffer) buffers;
	uint64_t execs;
};

/* What every record ends with. */
struct sample_id {
	uint32_t pid;
	uint32_t tid;
	uint64_t time;
};

union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		uint64_t id;
		uint64_t count;
	} lost;
	struct {
		struct perf_event_header header;
		uint32_t pid;
		uint32_t tid;
		char name[THREAD_NAME_SIZE];
	} rename;
	char bytes[64];
};

static int open_event(int cpu, bool with_switches)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.read_format = READS_LOSSES,
		.disabled = true,
		.inherit = true,
		.enable_on_exec = true,
		.exclude_kernel = true,
		.exclude_hv = true,
		.sample_id_all = true,
		.context_switch = with_switches,
		.comm = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
	};
	int fd = perf_open(&attributes, 0, cpu, -1);

	attributes.read_format = 0;
	return fd < 0 && errno == EINVAL ? perf_open(&attributes, 0, cpu, -1) : fd;
}

/* The memory counts against a limit that all of a user's perf events share. */
static struct error *map_buffer(struct cpu_buffer *buffer, size_t size)
{
	size_t page = getpagesize();

	for (; size >= page; size /= 2) {
		void *memory =
			mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, buffer->fd, 0);

		if (memory == MAP_FAILED)
			continue;
		buffer->control = memory;
		buffer->size = page + size;
		return NULL;
	}
	return error_from_errno("cannot map a perf buffer (raise 'ulimit -l')");
}

static struct error *open_buffers(struct switch_source *source, bool with_switches)
{
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	size_t size = with_switches ? LARGEST_BUFFER : SMALLEST_BUFFER;

	while (size > SMALLEST_BUFFER && size * cpus > ALL_BUFFERS)
		size /= 2;
	for (int cpu = 0; cpu < cpus; cpu++) {
		struct cpu_buffer buffer = {.fd = open_event(cpu, with_switches)};

		if (buffer.fd < 0)
			return perf_refusal(errno);
		vector_push(&source->buffers, buffer);
		TRY(map_buffer(vector_last(&source->buffers), size));
	}
	return NULL;
}

struct error *switch_source_create(bool with_switches, struct switch_source **source)
{
	struct switch_source *made = xcalloc(1, sizeof(*made));
	struct error *error = open_buffers(made, with_switches);

	if (error)
		switch_source_destroy(made);
	else
		*source = made;
	return error;
}

void switch_source_destroy(struct switch_source *source)
{
	if (!source)
		return;
	vector_for_each(buffer, &source->buffers) {
		if (buffer->control)
			munmap(buffer->control, buffer->size);
		close(buffer->fd);
	}
	vector_deinit(&source->buffers);
	free(source);
}

static enum kernel_event_kind kind_of_switch(unsigned int details)
{
	if (!(details & PERF_RECORD_MISC_SWITCH_OUT))
		return KERNEL_RUNNING;
	return details & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? KERNEL_PREEMPTED : KERNEL_BLOCKED;
}

static void take_name(struct lane *lane, const char *name, uint64_t time)
{
	if (time < lane->rename_time)
		return;
	lane->rename_time = time;
	memcpy(lane->name, name, sizeof(lane->name) - 1);
}

static void take_loss(struct cpu_buffer *buffer, uint64_t count)
{
	buffer->losses += count;
	buffer->is_after_gap = true;
}

static void take_switch(struct cpu_buffer *buffer, struct lane *lane, unsigned int details,
			uint64_t time)
{
	if (buffer->is_after_gap)
		lane_add(lane, &(struct kernel_event){.time = time, .kind = KERNEL_GAP});
	buffer->is_after_gap = false;
	lane_add(lane, &(struct kernel_event){.time = time, .kind = kind_of_switch(details)});
}

static void take_record(struct cpu_buffer *buffer, const union record *record, struct lanes *lanes)
{
	const struct perf_event_header *header = &record->header;
	struct sample_id id;

	memcpy(&id, record->bytes + header->size - sizeof(id), sizeof(id));
	if (header->type == PERF_RECORD_SWITCH)
		take_switch(buffer, lanes_find(lanes, (int32_t)id.tid), header->misc, id.time);
	else if (header->type == PERF_RECORD_LOST)
		take_loss(buffer, record->lost.count);
	else if (header->type == PERF_RECORD_COMM && lanes)
		take_name(lanes_find(lanes, (int32_t)record->rename.tid), record->rename.name,
			  id.time);
}

static bool is_exec(const struct perf_event_header *header)
{
	return header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC;
}

static size_t read_buffer(struct switch_source *source, struct cpu_buffer *buffer,
			  struct lanes *lanes)
{
	struct perf_event_mmap_page *control = buffer->control;
	const char *ring = (const char *)control + control->data_offset;
	uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	size_t count = 0;
	union record record;

	for (uint64_t tail = control->data_tail; tail < head; tail += record.header.size, count++) {
		perf_ring_copy(ring, control->data_size, tail, sizeof(record), &record);
		if (record.header.size < sizeof(record.header) + sizeof(struct sample_id))
			break;
		if (is_exec(&record.header))
			source->execs++;
		else if (record.header.size <= sizeof(record))
			take_record(buffer, &record, lanes);
	}
	if (head != control->data_tail)
		__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
	return count;
}

size_t switch_source_read(struct switch_source *source, struct lanes *lanes)
{
	size_t count = 0;

	vector_for_each(buffer, &source->buffers)
		count += read_buffer(source, buffer, lanes);
	return count;
}

uint64_t switch_source_execs(const struct switch_source *source)
{
	return source->execs;
}

/* A loss gets its record only when there is something to write after it, so the count is read. */
uint64_t switch_source_losses(const struct switch_source *source)
{
	uint64_t losses = 0;

	vector_for_each(buffer, &source->buffers) {
		struct {
			uint64_t value;
			uint64_t losses;
		} counts;

		losses += read(buffer->fd, &counts, sizeof(counts)) == sizeof(counts)
				  ? MAX(counts.losses, buffer->losses)
				  : buffer->losses;
	}
	return losses;
}
