/* The private part of an open trace, shared by the files of this directory. */
#pragma once

#include <pthread.h>

#include "utils/base/map.h"
#include "utils/trace/framing.h"
#include "utils/trace/status.h"
#include "utils/trace/trace.h"

struct damage {
	enum trace_file file;
	uint64_t offset;
	uint64_t size;
};

struct trace_files {
	int fds[TRACE_FILES]; /* negative for a file that is missing */
	uint64_t sizes[TRACE_FILES];
	uint64_t scanned[TRACE_FILES]; /* where the next refresh goes on */
	bool is_complete;              /* all has been taken in, and no more will come */
	bool has_status;
	struct stored_status stored;

	enum demangle_style style;
	VECTOR(void *) owned; /* the strings and signatures that the metadata points to */
	struct string_map name_ids;
	size_t named_functions;
	struct shelf shelf;      /* for the streams' lists of chunks */
	uint32_t unknown_module; /* or NO_ID */

	/* Cursors on any thread change these, and the losses in the trace's status. */
	pthread_mutex_t damage_lock;
	VECTOR(struct damage) damage;
	struct map damaged_chunks; /* by file offset */
	uint64_t damaged_bytes;
	uint64_t damaged_events;   /* in those chunks */
	uint64_t unindexed_events; /* in chunks that were not found */
};

/* catalog.c: takes in a record of `meta`. False if it makes no sense. */
bool catalog_add(struct trace *trace, struct record *record);
/* Makes room for the ids below these counts. False if the files are too small to explain them. */
bool catalog_expect(struct trace *trace, uint64_t functions, uint64_t threads, uint64_t streams);
/* Names the new functions, and fills the room that no record filled with stand-ins. */
void catalog_complete(struct trace *trace);

/* losses.c: both bring the trace's status up to date. */
void losses_note_damage(struct trace *trace, enum trace_file file, uint64_t offset, uint64_t size);
void losses_recount(struct trace *trace);
