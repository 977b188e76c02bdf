/* The figures that the HTML page shows. page/types.d.ts describes their JSON form. */
#pragma once

#include "utils/analysis/call_graph.h"
#include "utils/analysis/counter_stats.h"
#include "utils/analysis/function_stats.h"
#include "utils/export/timeline.h"

struct page_data {
	const struct trace *trace;
	struct call_graph graph;
	struct function_stats stats;
	struct timeline timeline;
	struct counter_stats *counters; /* NULL if the trace has none */
	const char *filters;            /* those that it was read with, as they were typed */
};

void page_data_init(struct page_data *data, const struct trace *trace);
void page_data_deinit(struct page_data *data);

/* Adds the whole trace, in one pass. */
MUST_CHECK struct error *page_data_read(struct page_data *data, const struct reader *reader);
/* The JSON is safe inside a script element, and its size is bounded but for the names. */
void page_data_print(const struct page_data *data, struct text *out);
