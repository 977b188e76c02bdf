/* Takes the events of one stack at a time, and passes them through the filter to the trace. */
#pragma once

#include "utils/base/text.h"
#include "utils/filter/filter.h"
#include "utils/kernel/activity.h"
#include "utils/record/culler.h"
#include "utils/record/edge_counts.h"
#include "utils/record/files.h"
#include "utils/record/slow_calls.h"
#include "utils/trace/writer.h"

#define OUTLET_EVENTS 512

struct outlet_stream {
	struct stream_writer *writer; /* NULL until it has an event that is kept */
	struct stream_filter *filter;
	start_vector starts; /* for the culler */
	uint32_t thread;     /* the one that runs it, or last did */
	bool is_fiber;
	/* An entry that may yet be replaced, set aside while the batch is another stream's. */
	bool has_held;
	struct event held;
	struct text held_payload;
	caller_stack callers;
	entry_times entry_times;
};

struct outlet {
	struct trace_writer *writer;
	struct filter *filter;
	const struct code_files *files;
	struct culler culler;           /* its `sites` is NULL without --cull */
	struct kernel_activity *kernel; /* or NULL; its events join each batch as it is passed on */
	struct outlet_stream *stream;   /* whose events these are */
	struct edge_counts *counts;     /* or NULL; they take the place of the streams */
	/* The same, if no filter needs events: then none are made, and stacks count their calls. */
	struct edge_counts *unfiltered_counts;
	const struct counter_setup *counters;
	uint64_t lost_readings;
	bool seeks_slow_calls;
	struct slow_call slow_call;
	size_t count;
	size_t payload_used;
	bool last_may_change;
	struct event events[OUTLET_EVENTS];
	uint8_t payloads[2 * (UINT16_MAX + 1)];
};

/* Makes the batch this stream's, with room for at least one event. */
void outlet_select(struct outlet *outlet, struct outlet_stream *stream);
/* Copies the event and its payload. */
void outlet_add(struct outlet *outlet, struct outlet_stream *stream, const struct event *event);

/* Passes the batch on, but for a last event that may change. */
void outlet_flush(struct outlet *outlet);
/* True if the stream's last event is an entry so recent that it is still likely to be replaced. */
bool outlet_awaits_change(const struct outlet *outlet, const struct outlet_stream *stream,
			  uint64_t now);
/* Passes on all that this stream has. */
void outlet_release(struct outlet *outlet, struct outlet_stream *stream);
void outlet_close(struct outlet *outlet, struct outlet_stream *stream);

/*
 * Passes on all that the stream has, and then the kernel's events before the seam; without a stream
 * they are dropped. Returns the time of the last, or 0.
 */
uint64_t outlet_weave(struct outlet *outlet, struct outlet_stream *stream, struct seam *seam);
