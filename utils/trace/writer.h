/*
 * Writes a trace directory (doc/format.md).
 *
 * Ids count up from 0 in the order of the calls that add things, and arguments are copied. When a
 * write fails the writer keeps the error, counts later events as LOSS_UNWRITTEN and carries on.
 */
#pragma once

#include "utils/base/error.h"
#include "utils/trace/metadata.h"

/* Times are stored in steps of this many ns. Producers round them down to it. */
#define TRACE_CLOCK_STEP 10

struct trace_writer;
struct stream_writer;

/* An earlier trace there becomes DIRECTORY.old. What is not a trace is never moved or deleted. */
MUST_CHECK struct error *trace_writer_create(const char *directory, struct trace_writer **writer);
/* Closes open streams, stores the final status and frees the writer. Returns the kept error. */
MUST_CHECK struct error *trace_writer_finish(struct trace_writer *writer,
					     struct trace_status *status);
/* Undoes trace_writer_create, for a program that could not be started. Frees the writer. */
void trace_writer_discard(struct trace_writer *writer);

/* Nothing but the status is written past this size. Later events count as LOSS_OVER_LIMIT. */
void trace_writer_limit_size(struct trace_writer *writer, uint64_t size);
bool trace_writer_is_at_limit(const struct trace_writer *writer);

/*
 * Before anything is added: leaves the directory alone until trace_writer_finish, and keeps only
 * this many bytes of the latest events, in memory.
 */
void trace_writer_keep_latest(struct trace_writer *writer, uint64_t size);

/* What such a writer holds at one moment. Any one thread may use it while the writer goes on. */
struct snapshot;

struct snapshot *trace_writer_snapshot(struct trace_writer *writer);
void snapshot_destroy(struct snapshot *snapshot);
void snapshot_add_fact(struct snapshot *snapshot, const struct trace_fact *fact);
/* Makes an ordinary trace of it, once. */
MUST_CHECK struct error *snapshot_write(struct snapshot *snapshot, const char *directory,
					struct trace_status *status);

/* Deletes a trace's own files, and then its directory if that is empty. */
MUST_CHECK struct error *trace_remove(const char *directory);
/* Makes an empty directory in TMPDIR, for a trace that will be removed. */
MUST_CHECK struct error *trace_create_temporary(const char *purpose, char **directory);

/* Makes all that was given so far visible to readers. Both set LOSS_UNWRITTEN in `status`. */
void trace_writer_flush(struct trace_writer *writer, struct trace_status *status);

void trace_writer_add_fact(struct trace_writer *writer, const struct trace_fact *fact);
uint32_t trace_writer_add_module(struct trace_writer *writer, const struct trace_module *module);
uint32_t trace_writer_add_function(struct trace_writer *writer,
				   const struct trace_function *function);
uint32_t trace_writer_add_thread(struct trace_writer *writer, const struct trace_thread *thread);
/* For a new name or end time. */
void trace_writer_update_thread(struct trace_writer *writer, uint32_t id,
				const struct trace_thread *thread);

void trace_writer_add_note(struct trace_writer *writer, const struct trace_note *note);
/* The counts that are given for one pair add up. */
void trace_writer_add_edge(struct trace_writer *writer, const struct trace_edge *edge);

/* A file in any format that is moved and deleted with the trace. The caller closes it. */
MUST_CHECK struct error *trace_writer_create_side_file(struct trace_writer *writer,
						       const char *name, int *fd);

/* `thread` runs the stack until an EVENT_RESUME names another. */
struct stream_writer *stream_writer_create(struct trace_writer *writer, uint32_t thread,
					   bool is_fiber);
/* Writes what is buffered. The reader ends calls that are still open as EVENT_UNFINISHED. */
void stream_writer_destroy(struct stream_writer *stream);
/* A time that goes back is taken as the one before, and an exit with no open call is dropped. */
void stream_writer_append(struct stream_writer *stream, const struct event *events, size_t count);
bool stream_writer_has_open_calls(const struct stream_writer *stream);
