/* The one decoder: turns a perf.data into a trace's streams of calls, with their weights. */
#pragma once

#include "utils/reader/reader.h"
#include "utils/trace/writer.h"

/* The trace's side files. Every source writes the first, and pt_import the second. */
#define PT_PACKETS_FILE "pt-packets"
#define PT_CODE_FILE "pt-code"

struct skeleton;

struct pt_import {
	int fd;                    /* the trace's PT_PACKETS_FILE, open for reading */
	const char *symfs;         /* where the binaries are, or NULL */
	const char *build_cache;   /* perf's copies of binaries, or NULL */
	const char *kernel_root;   /* has `kcore` and `kallsyms` of the traced kernel, or is NULL */
	struct skeleton *skeleton; /* libmcount's calls of the same run, or NULL */
	const struct filter_rules *rules; /* say which calls are stored */
	enum demangle_style demangle;     /* for the rules */
	progress_fn *progress;            /* or NULL */
	void *progress_context;
};

/*
 * Gives a writer that has no threads or functions yet its streams, with all that they mention. Adds
 * losses to `status`, and to `warnings` a sentence for each binary that could not be read.
 */
MUST_CHECK struct error *pt_import(const struct pt_import *import, struct trace_writer *writer,
				   struct trace_status *status, string_vector *warnings);
