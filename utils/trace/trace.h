/*
 * An open trace directory: its metadata and the index of its chunks. Events are read through
 * utils/reader. Every id in a function, thread, stream or event is in range, even in a damaged
 * trace: what was lost gets a stand-in.
 */
#pragma once

#include "utils/base/error.h"
#include "utils/base/text.h"
#include "utils/base/vector.h"
#include "utils/symbols/demangle.h"
#include "utils/trace/chunk_list.h"
#include "utils/trace/edge_table.h"
#include "utils/trace/metadata.h"

struct trace_stream {
	uint32_t thread;          /* the first to run it */
	uint32_t fiber;           /* 0 for a thread's own stack; fibers count from 1 */
	struct chunk_list chunks; /* in time order; may be empty */
	bool is_closed;           /* the recorder will add no more */
	uint64_t written_events;  /* if it is closed */
	uint64_t start_time; /* in a snapshot, where the calls open at its start are cut; else 0 */
};

struct trace {
	char *directory;
	uint32_t format_version;
	uint32_t clock_step;
	bool is_live; /* a recorder is still writing it */
	struct trace_status status;
	uint64_t start_time; /* of the first event: elapsed times count from here */
	uint64_t end_time;   /* of the last, counting the exits of unfinished calls */
	uint64_t event_count;
	uint64_t size_on_disk;
	VECTOR(struct trace_fact) facts;
	VECTOR(struct trace_module) modules;
	VECTOR(struct trace_function) functions; /* those that the events or payloads mention */
	VECTOR(uint32_t) names; /* for each name_id, the first function with that name */
	VECTOR(struct trace_thread) threads;
	VECTOR(struct trace_stream) streams;
	VECTOR(struct trace_note) notes;
	struct edge_table edges;
	struct trace_files *files;
};

MUST_CHECK struct error *trace_open(const char *directory, enum demangle_style style,
				    struct trace **trace);
void trace_close(struct trace *trace);

/* Takes in what a live recorder has added. The vectors grow, and their items move. */
MUST_CHECK struct error *trace_refresh(struct trace *trace);

/* The first function with this name. */
static inline const struct trace_function *trace_function_named(const struct trace *trace,
								uint32_t name_id)
{
	return &trace->functions.items[trace->names.items[name_id]];
}

/* True if it has edges in place of events. */
bool trace_has_only_counts(const struct trace *trace);

/* A fact's value, or NULL. */
const char *trace_fact(const struct trace *trace, const char *key);

/* False if nothing is known of its time off the CPU. */
bool trace_has_scheduling(const struct trace *trace);

/* Opens what trace_writer_create_side_file made, for reading. */
MUST_CHECK struct error *trace_open_side_file(const struct trace *trace, const char *name, int *fd);

/* The name of the program that was started. */
const char *trace_program_name(const struct trace *trace);

/* The events of the stream up to the end of its last chunk, lost ones included. */
uint64_t trace_stream_indexed_events(const struct trace_stream *stream);
/* No event of the stream comes before this time. */
uint64_t trace_stream_start_time(const struct trace *trace, const struct trace_stream *stream);
/* When calls that are open after the stream's last chunk end. It must have a chunk. */
uint64_t trace_stream_end_time(const struct trace *trace, const struct trace_stream *stream);

/* Counts a chunk that cannot be read as lost, once. Any thread may call it. */
void trace_note_damaged_chunk(struct trace *trace, const struct trace_chunk *chunk);

/* Appends one sentence for each kind of loss, for the caller to free. */
void trace_status_describe_losses(const struct trace_status *status, string_vector *sentences);
/* The same, with the places of the damage met so far and a recording that was cut short. */
void trace_describe_losses(const struct trace *trace, string_vector *sentences);
/* The same, with long pauses, and whether its times are not the program's own. */
void trace_describe_caveats(const struct trace *trace, string_vector *sentences);

/* Both append a sentence if ftr's pauses took over a tenth of the run. */
void trace_status_describe_pauses(const struct trace_status *status, uint64_t elapsed,
				  uint64_t cpu_time, string_vector *sentences);
void trace_describe_pauses(const struct trace *trace, string_vector *sentences);
