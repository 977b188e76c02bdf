/*
 * Makes real traces with exact times, in a temporary directory. Any failure fails the test.
 *
 *	struct trace_builder *builder = builder_create();
 *	builder_script(builder, "100:main 110:leaf 150:} 200:}");
 *	struct reader reader = {.trace = builder_open(builder)};
 *	...
 *	builder_destroy(builder);
 */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "utils/reader/reader.h"
#include "utils/trace/writer.h"

/* The process of every thread, and the tid of the one that is made if none was asked for. */
#define BUILDER_PID 100

struct trace_builder {
	char *parent;                /* the temporary directory */
	char *directory;             /* the trace, inside it */
	struct trace_writer *writer; /* until builder_finish */
	struct trace_status status;  /* stored by builder_flush and builder_finish */
	struct trace *trace;         /* from builder_open */
	string_vector symbols;       /* by function */
	VECTOR(struct stream_writer *) streams;
	VECTOR(struct trace_thread) threads;
	uint32_t stream; /* the one that events go to; a test may set it */
};

/* The trace has one module, "/bin/program". */
struct trace_builder *builder_create(void);
/* Closes the trace, and deletes the temporary directory with all that is in it. */
void builder_destroy(struct trace_builder *builder);

/* The id of the function with this symbol, which is added to module 0 if there is none. */
uint32_t builder_function(struct trace_builder *builder, const char *symbol);
uint32_t builder_add_function(struct trace_builder *builder, const struct trace_function *function);

/* Both start a stream, send the next events to it and return its id. */
uint32_t builder_thread(struct trace_builder *builder, int32_t tid, const char *name);
uint32_t builder_fiber(struct trace_builder *builder, uint32_t thread);
/* Calls that the thread leaves open end then, and not at its last event. */
void builder_end_thread(struct trace_builder *builder, uint32_t thread, uint64_t time);

/* Times are in ns, and must be multiples of TRACE_CLOCK_STEP. */
void builder_event(struct trace_builder *builder, struct event event);
void builder_enter(struct trace_builder *builder, uint64_t time, const char *symbol);
void builder_exit(struct trace_builder *builder, uint64_t time);
void builder_call(struct trace_builder *builder, uint64_t start, uint64_t end, const char *symbol);

/*
 * Events as words of the form TIME:WHAT. WHAT is a symbol for an entry, `}` for an exit, `-` for a
 * suspension, `+THREAD` for a resumption, or `#TYPE,DURATION` for a mark. Entries and exits may end
 * in `/` and flags: u(nwound) f (unfinished) e(stimated) l(ater) i(nherited) b (earlier).
 * The word `|` is builder_flush.
 */
void builder_script(struct trace_builder *builder, const char *script);

/* Ends the chunk of every stream, and lets a reader see it. */
void builder_flush(struct trace_builder *builder);
void builder_finish(struct trace_builder *builder);
/* Finishes the trace if need be, and opens it anew. It lasts until the next call. */
struct trace *builder_open(struct trace_builder *builder);

/* Appends the events as words of a script, with a space between any two. */
void script_of_batch(struct text *out, const struct trace *trace, const struct batch *batch);
/* Compares what reader_by_stream gives with a script. */
void assert_script(const struct reader *reader, const char *expected);

/* Fails the test with the error's message. */
void assert_no_error(struct error *error);
/* Fails the test unless there is an error with these words in its message. Destroys the error. */
void assert_error_says(struct error *error, const char *words);

/* A cmocka test whose `*state` is a new builder. */
#define BUILDER_TEST(test) cmocka_unit_test_setup_teardown(test, builder_set_up, builder_tear_down)
int builder_set_up(void **state);
int builder_tear_down(void **state);
