#include "utils/kernel/tracefs/buffers.h"

#include <errno.h>
#include <kbuffer.h>

#include "utils/base/monotonic.h"

struct error *cpu_buffers_open(struct cpu_buffers *buffers, struct tracefs_instance *instance)
{
	long count = sysconf(_SC_NPROCESSORS_CONF);

	for (int cpu = 0; cpu < count; cpu++) {
		struct tracefs_cpu *buffer = tracefs_cpu_open(instance, cpu, true);

		/* A CPU that has never been on line has none. */
		if (buffer)
			vector_push(&buffers->cpus, buffer);
		else if (errno != ENOENT && errno != ENODEV)
			return error_from_errno("cannot open the kernel's buffer for CPU %d", cpu);
	}
	buffers->parser = kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST, KBUFFER_ENDIAN_SAME_AS_HOST);
	if (!buffers->cpus.count || !buffers->parser)
		return error_from_errno("cannot open the kernel's buffers");
	buffers->page = xcalloc(1, tracefs_cpu_read_size(buffers->cpus.items[0]));
	return NULL;
}

void cpu_buffers_deinit(struct cpu_buffers *buffers)
{
	vector_for_each(cpu, &buffers->cpus)
		tracefs_cpu_close(*cpu);
	vector_deinit(&buffers->cpus);
	if (buffers->parser)
		kbuffer_free(buffers->parser);
	free(buffers->page);
}

static size_t read_page(struct cpu_buffers *buffers, struct record_decoder *decoder,
			struct lanes *lanes)
{
	struct kbuffer *parser = buffers->parser;
	struct tep_record record = {0};
	size_t count = 0;

	if (kbuffer_load_subbuffer(parser, buffers->page) != 0)
		return 0;
	for (record.data = kbuffer_read_event(parser, &record.ts); record.data;
	     record.data = kbuffer_next_event(parser, &record.ts)) {
		record.size = kbuffer_event_size(parser);
		record.missed_events = count ? 0 : kbuffer_missed_events(parser);
		record_decoder_take(decoder, &record, lanes);
		count++;
	}
	return count;
}

size_t cpu_buffers_read(struct cpu_buffers *buffers, struct record_decoder *decoder,
			struct lanes *lanes)
{
	uint64_t start = monotonic_ns();
	size_t count = 0;

	vector_for_each(cpu, &buffers->cpus) {
		while (tracefs_cpu_read(*cpu, buffers->page, true) > 0) {
			count += read_page(buffers, decoder, lanes);
			/* A busy thread would keep the buffer from ever being empty. */
			if (kbuffer_subbuf_timestamp(buffers->parser, buffers->page) > start)
				break;
		}
	}
	return count;
}
