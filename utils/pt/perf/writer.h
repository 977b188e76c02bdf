/* Makes perf.data records. Those of the kernel's kinds fit perf_put_software_start. */
#pragma once

#include <stdbool.h>

#include "utils/base/text.h"
#include "utils/pt/perf/format.h"

/* Pads the body to a multiple of 8 bytes. */
void perf_put_record(struct text *out, uint32_t type, const void *body, size_t size);

/* The start of a file in pipe form, which can be appended to. */
void perf_put_start(struct text *out, const struct perf_event_attr *attribute, const uint64_t *ids,
		    size_t id_count, const struct auxtrace_info *info);
/* The same for a buffer in each thread, whose TSC counts ns from `epoch`. */
void perf_put_software_start(struct text *out, uint64_t epoch, bool compress_returns);

void perf_put_name(struct text *out, const struct perf_origin *origin, const char *name,
		   bool is_exec);
void perf_put_fork(struct text *out, const struct perf_origin *child, int32_t parent_pid,
		   int32_t parent_tid);
void perf_put_exit(struct text *out, const struct perf_origin *origin);
void perf_put_mapping(struct text *out, const struct perf_origin *origin, uint64_t start,
		      uint64_t end, uint64_t file_offset, const char *path);
void perf_put_code(struct text *out, const struct perf_origin *origin, uint64_t address,
		   const uint8_t *bytes, uint32_t size);
/* In as many records as it takes. */
void perf_put_layout(struct text *out, uint64_t number, const struct text *layout);
/* The record, then `record.size` bytes of packets, padded. */
void perf_put_packets(struct text *out, struct auxtrace_record record, const void *packets);

/*
 * Appends the records to the file in one write, so that many processes may share it, and empties
 * the text. No descriptor stays open for a traced program to find. False with errno on failure.
 */
bool perf_append(const char *path, struct text *records);

static inline uint64_t perf_padded(uint64_t size)
{
	return (size + 7) & ~UINT64_C(7);
}
