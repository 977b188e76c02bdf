/*
 * The one filter. The recorder runs it before the disk and the reader after, so an option means the
 * same in both. Patterns are matched once for each function.
 */
#pragma once

#include "utils/filter/rules.h"
#include "utils/trace/metadata.h"

enum trigger_color {
	TRIGGER_COLOR_NONE,
	TRIGGER_COLOR_RED,
	TRIGGER_COLOR_GREEN,
	TRIGGER_COLOR_BLUE,
	TRIGGER_COLOR_YELLOW,
	TRIGGER_COLOR_MAGENTA,
	TRIGGER_COLOR_CYAN,
	TRIGGER_COLOR_BOLD,
	TRIGGER_COLOR_GRAY,
};

/* What the triggers ask of views for one function. */
struct function_display {
	enum trigger_color color;
	bool backtrace;
};

enum trace_switch {
	SWITCH_NONE,
	SWITCH_ON,
	SWITCH_OFF,
	SWITCH_FINISH,
};

/* The rules, applied to the functions and threads of one trace. It borrows the rules. */
struct filter;

/* Elapsed times in the rules count from `start_time`. */
struct filter *filter_create(const struct filter_rules *rules, uint64_t start_time);
void filter_destroy(struct filter *filter);
/* That of its rules. */
const char *filter_description(const struct filter *filter);

/* Each in the order of their ids, before any event that mentions them. `name` must be set. */
void filter_add_function(struct filter *filter, const struct trace_function *function,
			 const char *module_name);
void filter_add_thread(struct filter *filter, const struct trace_thread *thread);

/* True if no event can be dropped or changed, so that streams need no stream_filter. */
bool filter_passes_all(const struct filter *filter);
/* The same, for the events within -r. */
bool filter_only_clips(const struct filter *filter);
/* True if the fate of a call follows from its callers alone, so that it may be read in pieces. */
bool filter_goes_by_path(const struct filter *filter);
struct function_display filter_display(const struct filter *filter, uint32_t function);

/* A longer call of the function asks for a snapshot. UINT64_MAX if none does. */
uint64_t filter_snapshot_time(const struct filter *filter, uint32_t function);
uint64_t filter_shortest_snapshot_time(const struct filter *filter);

/*
 * The span of times that a reader must read, both ends included. It is everything if there is no
 * -r, or if conditions or switches make what is kept depend on events before the window.
 */
void filter_window(const struct filter *filter, uint64_t *from, uint64_t *to);
/* Where -r clips the calls that are open; 0 without it. */
uint64_t filter_range_start(const struct filter *filter);
/* False if --tid leaves the thread out. A fiber's events count for the thread that runs them. */
bool filter_wants_thread(const struct filter *filter, uint32_t thread);

/*
 * Appends one sentence, for the caller to free, for each rule that had nothing to work on among the
 * functions and threads added so far: an unknown tid, a location, a condition without its argument.
 */
void filter_describe_idle_rules(const struct filter *filter, string_vector *sentences);

/*
 * trace_on, trace_off and finish act on all threads. So if the rules have any, each entry must be
 * shown to filter_switch_of in time order across streams, and what it answers told to
 * filter_switch, before later events are filtered.
 */
bool filter_has_switches(const struct filter *filter);
/* False if no call of the function can be one. */
bool filter_may_switch(const struct filter *filter, uint32_t function);
enum trace_switch filter_switch_of(const struct filter *filter, const struct event *entry);
void filter_switch(struct filter *filter, enum trace_switch change, uint64_t time);
/* Does both for each entry. */
void filter_notice_switches(struct filter *filter, const struct event *events, size_t count);

/* The filter's state for one stream. */
struct stream_filter;

struct stream_filter *stream_filter_create(const struct filter *filter);
void stream_filter_destroy(struct stream_filter *stream);
/* Among the events that it was given, whether or not they were kept. */
bool stream_filter_has_open_calls(const struct stream_filter *stream);

/*
 * Gives the events that are kept, with `depth`, `duration` and `self` worked out anew. They last
 * until the next call, and no longer than the input. An entry is held back, with a copy of its
 * payload, until it is known to be kept. Returns their number.
 */
size_t stream_filter_run(struct stream_filter *stream, const struct event *events, size_t count,
			 const struct event **kept);

/*
 * Whether what a thread does at this time, in the innermost call that the stream was given, is
 * kept. It is for rules without -t and -C, which judge a call later.
 */
bool stream_filter_shows(struct stream_filter *stream, uint32_t thread, uint64_t time);
