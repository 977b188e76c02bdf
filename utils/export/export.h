/* A trace in the formats that other tools read, and as finished pictures. */
#pragma once

#include "utils/base/output.h"
#include "utils/reader/reader.h"

struct export_request {
	const struct reader *reader;
	struct output *output; /* the caller finishes it, and so learns of a failed write */
	uint64_t sample_time;  /* of folded stacks; 0 picks one that suits the trace */
	bool by_instructions;  /* flame graphs are as wide as these, not as time */
	bool with_values;      /* show arguments and return values */
	bool with_value_names;
};

typedef struct error *export_fn(const struct export_request *request);

/* One line for each event, stream after stream. */
MUST_CHECK struct error *export_raw(const struct export_request *request);
/* Trace Event JSON. */
MUST_CHECK struct error *export_chrome(const struct export_request *request);
/* Folded stacks: `main;parse 15`. */
MUST_CHECK struct error *export_folded(const struct export_request *request);
MUST_CHECK struct error *export_graphviz(const struct export_request *request);
MUST_CHECK struct error *export_mermaid(const struct export_request *request);
/* A flame graph that any browser shows. */
MUST_CHECK struct error *export_svg(const struct export_request *request);
/* One page with a flame graph, a timeline, a function table and a bubble chart. */
MUST_CHECK struct error *export_html(const struct export_request *request);
