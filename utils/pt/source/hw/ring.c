#include "utils/pt/source/hw/ring.h"

#include "utils/base/memory.h"
#include "utils/kernel/perf.h"
#include "utils/pt/perf/writer.h"

struct aux_notice {
	struct perf_event_header header;
	uint64_t offset;
	uint64_t size;
	uint64_t flags;
};

/* Pairs with the kernel's release of the head, after it has written what lies before it. */
static uint64_t load_head(const __u64 *head)
{
	return __atomic_load_n(head, __ATOMIC_ACQUIRE);
}

/* Pairs with the kernel's load of the tail, before it overwrites what was read. */
static void store_tail(__u64 *tail, uint64_t position)
{
	__atomic_store_n(tail, position, __ATOMIC_RELEASE);
}

static void unroll(const uint8_t *ring, uint64_t ring_size, uint64_t position, uint64_t size,
		   struct text *out)
{
	perf_ring_copy(ring, ring_size, position, size, text_reserve(out, size));
	out->length += size;
}

static bool tells_of_full_ring(const char *records, size_t size)
{
	struct aux_notice notice;

	for (size_t at = 0; at + sizeof(notice) <= size; at += MAX(notice.header.size, 1)) {
		memcpy(&notice, records + at, sizeof(notice));
		if (notice.header.type == PERF_RECORD_AUX &&
		    (notice.flags & PERF_AUX_FLAG_TRUNCATED))
			return true;
	}
	return false;
}

bool cpu_ring_take_records(const struct cpu_ring *ring, struct text *out)
{
	struct perf_event_mmap_page *control = ring->control;
	uint64_t head = load_head(&control->data_head);
	uint64_t size = head - control->data_tail;

	if (!size)
		return false;
	unroll(ring->records, control->data_size, control->data_tail, size, out);
	store_tail(&control->data_tail, head);
	return tells_of_full_ring(out->data + out->length - size, size);
}

static void put_packets(const struct cpu_ring *ring, uint64_t position, uint64_t size, uint64_t tsc,
			struct text *out)
{
	AUTO_TEXT struct text packets = {0};
	struct auxtrace_record record = {
		.size = size,
		.offset = position,
		.reference = tsc,
		.buffer = ring->cpu,
		.tid = ring->pid,
		.cpu = ring->cpu,
	};

	if (!size)
		return;
	unroll(ring->packets, ring->control->aux_size, position, size, &packets);
	perf_put_packets(out, record, packets.data);
}

void cpu_ring_take_packets(const struct cpu_ring *ring, uint64_t tsc, struct text *out)
{
	struct perf_event_mmap_page *control = ring->control;
	uint64_t head = load_head(&control->aux_head);
	uint64_t size = MIN(head - control->aux_tail, control->aux_size);

	put_packets(ring, head - size, size, tsc, out);
	store_tail(&control->aux_tail, head);
}

/* Here the head wraps with the ring, so only packets beyond it show that it has gone round. */
void cpu_ring_take_snapshot(const struct cpu_ring *ring, uint64_t tsc, struct text *out)
{
	uint64_t size = ring->control->aux_size;
	uint64_t head = load_head(&ring->control->aux_head) & (size - 1);
	uint64_t oldest = head;

	while (oldest < size && !ring->packets[oldest])
		oldest++;
	if (oldest < size)
		put_packets(ring, head, size, tsc, out);
	else
		put_packets(ring, 0, head, tsc, out);
}
