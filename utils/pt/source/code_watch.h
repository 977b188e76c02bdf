/*
 * Keeps the decoder's idea of one process's code true. It announces each mapping when code in it
 * first runs, and saves the bytes of code that no file holds: generated, patched or deleted.
 */
#pragma once

#include "utils/base/map.h"
#include "utils/base/process_maps.h"
#include "utils/base/text.h"
#include "utils/pt/perf/format.h"

#define MAX_ERRNO 4095

/* Copies a page of the process's memory. */
typedef bool page_reader_fn(void *context, uint64_t address, uint8_t *page);

/* All zeros but the reader is ready for use. */
struct code_watch {
	page_reader_fn *read_page;
	void *context;
	uint64_t host_bias; /* an emulator keeps the program's memory this much higher */
	process_maps announced;
	struct map pages; /* by address: a copy of what the decoder will find there */
};

void code_watch_deinit(struct code_watch *watch);

/* True if the decoder is known to have these bytes. */
bool code_watch_knows(const struct code_watch *watch, uint64_t address, const uint8_t *bytes,
		      size_t size);
/* Appends the records, if any, that bring the decoder up to date with this code. */
void code_watch_learn(struct code_watch *watch, const struct perf_origin *origin, uint64_t address,
		      size_t size, struct text *records);
/* For a caller that does not see all system calls: forgets the files that are no longer mapped. */
void code_watch_compare(struct code_watch *watch, const process_maps *maps);

/* The kernel returns an errno, negated. */
static inline bool system_call_failed(int64_t result)
{
	return result < 0 && result >= -MAX_ERRNO;
}

/* To be told of every system call that succeeded, since some change the mappings. */
void code_watch_system_call(struct code_watch *watch, int64_t number, const uint64_t arguments[2],
			    uint64_t result);
