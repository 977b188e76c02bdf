/* Reads the buffers that tracefs has for each CPU. */
#pragma once

#include "utils/kernel/tracefs/decoder.h"

/* All zeros has no buffers. */
struct cpu_buffers {
	VECTOR(struct tracefs_cpu *) cpus;
	struct kbuffer *parser;
	void *page;
};

MUST_CHECK struct error *cpu_buffers_open(struct cpu_buffers *buffers,
					  struct tracefs_instance *instance);
void cpu_buffers_deinit(struct cpu_buffers *buffers);

/* Decodes all that was there when it was called, and returns the number of records. */
size_t cpu_buffers_read(struct cpu_buffers *buffers, struct record_decoder *decoder,
			struct lanes *lanes);
