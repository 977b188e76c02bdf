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
#include "utils/trace/metadata.h"

struct trace_chunk {
	uint64_t start_time;
	uint64_t end_time;
	uint64_t file_offset;
	uint32_t file_size;
	uint32_t event_count;
};

struct trace_stream {
	uint32_t thread;                   /* the first to run it */
	uint32_t fiber;                    /* 0 for a thread's own stack; fibers count from 1 */
	VECTOR(struct trace_chunk) chunks; /* in time order; may be empty */
};

struct trace {
	char *directory;
	uint32_t format_version;
	uint32_t clock_step;
	bool is_live; /* a recorder is still writing it */
	struct trace_status status;
	uint64_t start_time; /* of the first event: elapsed times count from here */
	uint64_t end_time;
	uint64_t event_count;
	uint64_t size_on_disk;
	VECTOR(struct trace_fact) facts;
	VECTOR(struct trace_module) modules;
	VECTOR(struct trace_function) functions; /* those that the events or payloads mention */
	VECTOR(uint32_t) names; /* for each name_id, the first function with that name */
	VECTOR(struct trace_thread) threads;
	VECTOR(struct trace_stream) streams;
	struct trace_files *files;
};

MUST_CHECK struct error *trace_open(const char *directory, enum demangle_style style,
				    struct trace **trace);
void trace_close(struct trace *trace);

/* Takes in what a live recorder has added. The vectors grow, and their items move. */
MUST_CHECK struct error *trace_refresh(struct trace *trace);

/* A fact's value, or NULL. */
const char *trace_fact(const struct trace *trace, const char *key);

/* The name of the program that was started. */
const char *trace_program_name(const struct trace *trace);

/* Appends one sentence for each kind of loss, for the caller to free. */
void trace_status_describe_losses(const struct trace_status *status, string_vector *sentences);
/* The same, with the places of the damage met so far and a recording that was cut short. */
void trace_describe_losses(const struct trace *trace, string_vector *sentences);
