/* The files of a trace directory that is being written. */
#pragma once

#include "utils/base/text.h"
#include "utils/trace/directory.h"
#include "utils/trace/format.h"
#include "utils/trace/metadata.h"

struct store {
	struct claim claim;
	int fds[TRACE_FILES];
	uint64_t sizes[TRACE_FILES];
	uint64_t limit;      /* for all of them together; 0 for none */
	bool is_at_limit;    /* from then on, only the status is written */
	struct error *error; /* the same, after the first */
	uint64_t written_events;
};

/* An earlier trace there becomes DIRECTORY.old. On failure all is as it was. */
MUST_CHECK struct error *store_init(struct store *store, const char *directory);
/* Returns the kept error. */
MUST_CHECK struct error *store_deinit(struct store *store);
/* Undoes store_init. */
void store_discard(struct store *store);

/* Appends whole records or nothing, and empties the text. */
bool store_append(struct store *store, enum trace_file file, struct text *records);
void store_status(struct store *store, const struct trace_status *status);
