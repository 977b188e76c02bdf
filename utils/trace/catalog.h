/* Appends the records of the `meta` file. */
#pragma once

#include "utils/base/text.h"
#include "utils/trace/metadata.h"

struct stream_record {
	uint32_t thread;
	uint32_t fiber;
	bool is_closed;
	uint64_t event_count;
	uint64_t start_time; /* as in struct trace_stream */
};

void put_fact(struct text *out, const struct trace_fact *fact);
void put_module(struct text *out, uint32_t id, const struct trace_module *module);
void put_function(struct text *out, uint32_t id, const struct trace_function *function);
void put_thread(struct text *out, uint32_t id, const struct trace_thread *thread);
void put_stream(struct text *out, uint32_t id, const struct stream_record *stream);
void put_note(struct text *out, const struct trace_note *note);
void put_edge(struct text *out, const struct trace_edge *edge);
