/* The one decoder: turns a perf.data into a trace's streams of calls, with their weights. */
#pragma once

#include "utils/reader/reader.h"
#include "utils/trace/writer.h"

/* The trace's side files. Every source writes the first, and pt_import the second. */
#define PT_PACKETS_FILE "pt-packets"
#define PT_CODE_FILE "pt-code"

/* Takes a thread's calls in place of the trace, so that they can be merged with others. */
struct pt_sink;

struct pt_import {
	int fd;            /* the perf.data, open for reading; it is the trace's PT_PACKETS_FILE */
	const char *symfs; /* where the binaries are, or NULL */
	const char *kernel_root; /* has `kcore` and `kallsyms` of the traced kernel, or is NULL */
	const struct pt_sink *sink; /* or NULL */
	progress_fn *progress;      /* or NULL */
	void *progress_context;
};

/* Adds modules, functions, threads, streams and facts to the writer, and losses to `status`. */
MUST_CHECK struct error *pt_import(const struct pt_import *import, struct trace_writer *writer,
				   struct trace_status *status);
