/* A perf.data in file or pipe form, as a list of records. */
#pragma once

#include "utils/base/bytes.h"
#include "utils/base/error.h"
#include "utils/base/map.h"
#include "utils/base/vector.h"
#include "utils/pt/perf/format.h"

/* One of the events that were recorded. */
struct perf_source {
	struct perf_event_attr attribute;
	struct bytes ids;
	char *name; /* or NULL */
};

/* Appends its name. */
void perf_source_describe(const struct perf_source *source, struct text *out);

struct perf_file {
	struct bytes whole;
	struct bytes records;
	bool is_pipe;
	VECTOR(struct perf_source) sources; /* at least one */
	struct map source_by_id;
	struct bytes features[FEATURES_KNOWN];
};

struct perf_record {
	struct perf_event_header header;
	struct bytes body;
	struct bytes whole;    /* with the header, and with `attached` */
	struct bytes attached; /* what some records have behind them */
};

/* Checks that the records are whole. The file stays mapped until it is deinitialized. */
MUST_CHECK struct error *perf_file_init(struct perf_file *file, int fd);
void perf_file_deinit(struct perf_file *file);

/* Takes the next from a copy of the file's `records`. False at their end. */
bool perf_next_record(struct bytes *records, struct perf_record *record);

/* What the kernel adds to its records. Missing numbers are 0, and a missing CPU is -1. */
struct perf_context {
	struct perf_origin origin;
	int32_t cpu;
	uint32_t source;
	uint64_t ip; /* of a sample */
};

struct perf_context perf_record_context(const struct perf_file *file,
					const struct perf_record *record);

/* Fills `out` from the next bytes, or with zeros. */
static inline void bytes_read(struct bytes *bytes, void *out, size_t size)
{
	const uint8_t *data = bytes_take(bytes, size);

	if (data)
		memcpy(out, data, size);
	else
		memset(out, 0, size);
}

/* The rest, up to the first NUL. The caller frees it. */
char *perf_string(struct bytes bytes);
/* The same for a string with its length in front, as in the feature sections. */
char *perf_counted_string(struct bytes *bytes);
