/* The status file: how the recording went, and whether it is still going. */
#pragma once

#include "utils/base/text.h"
#include "utils/trace/metadata.h"

/* The amounts let a reader notice files that were cut between two records. */
struct stored_status {
	struct trace_status status;
	uint64_t meta_size;
	uint64_t events_size;
	uint64_t event_count;
};

/* Overwrites the file in place. Returns false with errno set. */
bool status_write(int fd, const struct stored_status *stored);
/* False, with `stored` untouched, if the file is damaged. */
bool status_read(int fd, struct stored_status *stored);

/* True while a recorder holds the file. */
bool status_is_locked(int fd);
