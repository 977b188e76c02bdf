#include "utils/export/page_data.h"

#include <inttypes.h>
#include <sys/wait.h>

#include "utils/base/units.h"
#include "utils/base/version.h"
#include "utils/export/flame.h"
#include "utils/export/page_counters.h"
#include "utils/export/quote.h"

/* These two set the size of the file and the time that it takes to open. */
#define SPAN_LIMIT 450000
#define FRAME_LIMIT 150000

static uint64_t function_self_time(const struct function_stats *stats, uint32_t name_id)
{
	return stats->sums.items[name_id].self;
}

static uint64_t function_calls(const struct function_stats *stats, uint32_t name_id)
{
	return stats->sums.items[name_id].calls;
}

static uint64_t function_instructions(const struct function_stats *stats, uint32_t name_id)
{
	return stats->weights.items[name_id].instructions;
}

/* What frames and bubbles can be sized by. The page offers whatever is listed here. */
static const struct measure {
	const char *key;
	const char *label;
	const char *sum_label; /* for the amount in a frame and all its callees */
	const char *unit;      /* "ns" or "count" */
	node_amount_fn *of_node;
	uint64_t (*of_function)(const struct function_stats *stats, uint32_t name_id);
} measures[] = {
	{"self", "Self time", "Total time", "ns", node_self_time, function_self_time},
	{"calls", "Calls", "Calls, with those of callees", "count", node_calls, function_calls},
	/* Last, as only a PT trace has it. */
	{"insn", "Instructions", "Instructions, with those of callees", "count", node_instructions,
	 function_instructions},
};

#define MEASURE_COUNT ARRAY_SIZE(measures)

struct page_printer {
	const struct page_data *data;
	struct text *out;
	VECTOR(uint32_t) name_ids; /* of the functions that were seen */
	uint32_t *function_index;  /* in `name_ids`, by name_id */
	node_list frames;          /* the nodes that are kept, in preorder */
	uint64_t *widths[MEASURE_COUNT];
};

void page_data_init(struct page_data *data, const struct trace *trace)
{
	bool has_weights = trace_fact(trace, FACT_INSTRUCTIONS);

	data->trace = trace;
	call_graph_init(&data->graph, trace);
	function_stats_init(&data->stats, trace, STATS_RANGE | (has_weights ? STATS_WEIGHTS : 0));
	data->graph.stubs = data->stats.stubs;
	timeline_init(&data->timeline, trace, SPAN_LIMIT);
	data->counters = trace_fact(trace, FACT_COUNTERS) ? counter_stats_create(trace) : NULL;
	data->filters = "";
}

void page_data_deinit(struct page_data *data)
{
	call_graph_deinit(&data->graph);
	function_stats_deinit(&data->stats);
	timeline_deinit(&data->timeline);
	counter_stats_destroy(data->counters);
}

static bool add_batch(void *context, const struct batch *batch)
{
	struct page_data *data = context;

	call_graph_add(&data->graph, batch);
	function_stats_add(&data->stats, batch);
	timeline_add(&data->timeline, batch);
	if (data->counters)
		counter_stats_add(data->counters, batch);
	return true;
}

struct error *page_data_read(struct page_data *data, const struct reader *reader)
{
	struct reader as_recorded = *reader;

	/* The timeline draws a call back from its exit. */
	as_recorded.compensates = false;
	if (reader->filter)
		data->filters = filter_description(reader->filter);
	return reader_by_stream(&as_recorded, add_batch, data);
}

/* Every value is followed by a comma, and the closing bracket takes the last one back. */
static void put_number(struct text *out, uint64_t value)
{
	text_decimal(out, value, 0);
	text_putc(out, ',');
}

static void put_number_member(struct text *out, const char *key, uint64_t value)
{
	text_printf(out, "\"%s\":", key);
	put_number(out, value);
}

static void put_text(struct text *out, const char *string)
{
	text_json_string(out, string);
	text_putc(out, ',');
}

static void put_text_member(struct text *out, const char *key, const char *string)
{
	text_printf(out, "\"%s\":", key);
	put_text(out, string);
}

static void put_closing(struct text *out, const char *brackets)
{
	if (out->data[out->length - 1] == ',')
		out->length--;
	text_puts(out, brackets);
	text_putc(out, ',');
}

static void list_functions(struct page_printer *printer)
{
	const struct function_stats *stats = &printer->data->stats;

	printer->function_index = xcalloc(stats->sums.count + 1, sizeof(uint32_t));
	for (uint32_t name_id = 0; name_id < stats->sums.count; name_id++) {
		if (stats->sums.items[name_id].function == NO_ID)
			continue;
		printer->function_index[name_id] = printer->name_ids.count;
		vector_push(&printer->name_ids, name_id);
	}
}

static void list_frames(struct page_printer *printer)
{
	const struct call_graph *graph = &printer->data->graph;
	AUTO_FREE double *shares = xcalloc(graph->nodes.count, sizeof(*shares));

	/* A frame's share is the most of the whole that it takes under any measure. */
	for (size_t i = 0; i < MEASURE_COUNT; i++) {
		uint64_t *widths = flame_widths(graph, measures[i].of_node);
		double whole = (double)MAX(widths[GRAPH_ROOT], 1);

		for (size_t node = 0; node < graph->nodes.count; node++)
			shares[node] = MAX(shares[node], (double)widths[node] / whole);
		printer->widths[i] = widths;
	}
	flame_widest(graph, shares, FRAME_LIMIT, &printer->frames);
}

static void describe_death(int status, string_vector *sentences)
{
	if (WIFSIGNALED(status))
		vector_push(sentences, xasprintf("the program was killed by signal %d (%s), so its "
						 "last calls are unfinished",
						 WTERMSIG(status), strsignal(WTERMSIG(status))));
}

static void put_summary(struct text *out, const struct page_data *data)
{
	const struct trace *trace = data->trace;
	string_vector losses = {0};

	put_text_member(out, "version", FTR_VERSION);
	put_text_member(out, "program", trace_program_name(trace));
	put_text_member(out, "recordFilters", trace_fact(trace, FACT_FILTERS) ?: "");
	put_text_member(out, "pageFilters", data->filters);
	text_puts(out, "\"warnings\":[");
	describe_death(trace->status.wait_status, &losses);
	trace_describe_caveats(trace, &losses);
	vector_for_each(sentence, &losses)
		put_text(out, *sentence);
	string_vector_deinit(&losses);
	put_closing(out, "]");
	text_puts(out, "\"modules\":[");
	vector_for_each(module, &trace->modules)
		put_text(out, module->name);
	put_closing(out, "]");
}

static void put_function(struct text *out, const struct page_data *data, uint32_t name_id)
{
	const struct function_sums *sums = &data->stats.sums.items[name_id];
	const struct spread *spread = &data->stats.spreads.items[name_id].total;
	const struct trace_function *function = &data->trace->functions.items[sums->function];
	uint64_t start_time = data->trace->start_time;

	text_puts(out, "\n{");
	put_text_member(out, "name", function->name);
	put_number_member(out, "module", function->module);
	if (function->is_culled)
		put_text_member(out, "mark", partial_mark(function));
	if (*function->file) {
		AUTO_FREE char *place = xasprintf("%s:%" PRIu32, function->file, function->line);

		put_text_member(out, "source", place);
	}
	put_number_member(out, "calls", sums->calls);
	put_number_member(out, "total", sums->total);
	put_number_member(out, "self", sums->self);
	put_number_member(out, "mean", spread->count ? spread_mean(spread) : 0);
	put_number_member(out, "max", spread->max);
	put_number_member(out, "maxStart", MAX(spread->max_time, start_time) - start_time);
	put_closing(out, "}");
}

static void put_functions(const struct page_printer *printer)
{
	text_puts(printer->out, "\n\"functions\":[");
	vector_for_each(name_id, &printer->name_ids)
		put_function(printer->out, printer->data, *name_id);
	put_closing(printer->out, "]");
}

static void put_flame(const struct page_printer *printer)
{
	const struct call_graph *graph = &printer->data->graph;
	struct text *out = printer->out;

	text_puts(out, "\n\"flame\":{");
	put_number_member(out, "mergedPaths", graph->nodes.count - printer->frames.count);
	text_puts(out, "\"depths\":[");
	vector_for_each(node, &printer->frames)
		put_number(out, graph->nodes.items[*node].depth);
	put_closing(out, "]");
	text_puts(out, "\n\"functions\":[-1,");
	for (size_t i = 1; i < printer->frames.count; i++) {
		uint32_t name_id = graph->nodes.items[printer->frames.items[i]].name_id;

		put_number(out, printer->function_index[name_id]);
	}
	put_closing(out, "]}");
}

static void put_measure(const struct page_printer *printer, size_t index)
{
	const struct measure *measure = &measures[index];
	const struct page_data *data = printer->data;
	struct text *out = printer->out;

	text_puts(out, "\n{");
	put_text_member(out, "key", measure->key);
	put_text_member(out, "label", measure->label);
	put_text_member(out, "sumLabel", measure->sum_label);
	put_text_member(out, "unit", measure->unit);
	text_puts(out, "\"functions\":[");
	vector_for_each(name_id, &printer->name_ids)
		put_number(out, measure->of_function(&data->stats, *name_id));
	put_closing(out, "]");
	text_puts(out, "\n\"own\":[0,");
	for (size_t i = 1; i < printer->frames.count; i++)
		put_number(out,
			   measure->of_node(&data->graph.nodes.items[printer->frames.items[i]]));
	put_closing(out, "]");
	text_puts(out, "\n\"widths\":[");
	vector_for_each(node, &printer->frames)
		put_number(out, printer->widths[index][*node]);
	put_closing(out, "]}");
}

/* `labels` translates the spans' labels, unless it is NULL. */
static void put_row(const struct page_printer *printer, const span_row *row, const uint32_t *labels)
{
	struct text *out = printer->out;
	uint64_t time = printer->data->trace->start_time;

	text_puts(out, "\n[");
	vector_for_each(span, row) {
		uint64_t start = MAX(span->start, time);
		uint64_t end = MAX(span->end, start);
		bool is_plain = span->count == 1 && span->covered >= end - start;

		put_number(out, start - time);
		put_number(out, end - start);
		put_number(out, labels ? labels[span->label] : span->label);
		put_number(out, is_plain ? 0 : span->count);
		if (!is_plain)
			put_number(out, span->covered);
		time = end;
	}
	put_closing(out, "]");
}

static void put_track(const struct page_printer *printer, const struct track *track)
{
	const struct trace *trace = printer->data->trace;
	const struct trace_stream *stream = &trace->streams.items[track->stream];
	const struct trace_thread *thread = &trace->threads.items[stream->thread];
	struct text *out = printer->out;

	text_printf(out, "\n{\"pid\":%" PRId32 ",\"tid\":%" PRId32 ",", thread->pid, thread->tid);
	put_text_member(out, "name", thread->name);
	put_number_member(out, "fiber", stream->fiber);
	text_puts(out, "\"pauses\":");
	put_row(printer, &track->pauses, NULL);
	text_puts(out, "\"rows\":[");
	vector_for_each(row, &track->rows)
		put_row(printer, row, printer->function_index);
	put_closing(out, "]}");
}

static void put_timeline(const struct page_printer *printer)
{
	const struct timeline *timeline = &printer->data->timeline;
	struct text *out = printer->out;

	text_puts(out, "\n\"timeline\":{");
	put_number_member(out, "resolution", timeline->resolution);
	put_number_member(out, "maxDepth", TIMELINE_MAX_DEPTH);
	put_number_member(out, "deepCalls", timeline->deep_calls);
	put_number_member(out, "omittedTracks", timeline->omitted_streams);
	text_puts(out, "\"tracks\":[");
	vector_for_each(track, &timeline->tracks) {
		if (track->rows.count)
			put_track(printer, track);
	}
	put_closing(out, "]}");
}

void page_data_print(const struct page_data *data, struct text *out)
{
	struct page_printer printer = {.data = data, .out = out};

	list_functions(&printer);
	list_frames(&printer);

	text_putc(out, '{');
	put_summary(out, data);
	put_functions(&printer);
	put_flame(&printer);
	put_timeline(&printer);
	page_counters_print(data->counters, printer.function_index, out);
	text_puts(out, "\n\"measures\":[");
	for (size_t i = 0; i < MEASURE_COUNT - !data->stats.weights.count; i++)
		put_measure(&printer, i);
	put_closing(out, "]}");
	out->length--;

	for (size_t i = 0; i < MEASURE_COUNT; i++)
		free(printer.widths[i]);
	vector_deinit(&printer.frames);
	vector_deinit(&printer.name_ids);
	free(printer.function_index);
}
