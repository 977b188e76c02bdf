/* What the reader promises of any trace, however damaged, and ways to get at a trace's files. */
#pragma once

#include "tests/unit/trace_builder.h"

/*
 * Reads the trace by stream, by time, in parts and from each chunk. Fails the test unless ids are
 * in range, calls nest, times are in order and all the ways agree. Returns the number of entries
 * that are not EVENT_EARLIER.
 */
uint64_t assert_reads_soundly(const struct reader *reader);

/* Fails the test unless a sentence of trace_describe_losses has these words. */
void assert_loss_says(const struct trace *trace, const char *words);

/* A reader with one filter option. */
struct filtered_reader {
	struct reader reader;
	struct filter_rules *rules;
};

void filtered_reader_init(struct filtered_reader *filtered, struct trace *trace,
			  enum rule_option option, const char *text);
void filtered_reader_deinit(struct filtered_reader *filtered);

/* The caller frees the text. */
struct text load_file(const char *directory, const char *name);
void store_file(const char *directory, const char *name, const void *bytes, size_t size);

/* A number below `limit`, from a generator whose state is any number. */
uint64_t random_below(uint64_t *state, uint64_t limit);
