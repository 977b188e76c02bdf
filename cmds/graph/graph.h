/* What the parts of `ftr graph` share. */
#pragma once

#include "cmds/view.h"
#include "utils/analysis/graph_fields.h"

/* The options, parsed and checked. */
struct graph_style {
	uint32_t fields;
	struct sort_keys keys;
	double min_percent;
	bool srcline;
};

static inline bool graph_is_minor(const struct graph_style *style, uint64_t part, uint64_t whole)
{
	return 100 * (double)part < style->min_percent * (double)whole;
}

void graph_print_tree(const struct call_graph *graph, const struct graph_style *style,
		      struct output *output);
/* The paths that lead to the outermost calls of the function, hottest first. */
void graph_print_backtraces(const struct call_graph *graph, uint32_t name_id,
			    const struct graph_style *style, struct output *output);

/* Both are for --task, whose fields are its own. The context of the second is the style. */
MUST_CHECK struct error *graph_parse_task_fields(const char *list, uint32_t *fields);
view_fn graph_show_tasks;
