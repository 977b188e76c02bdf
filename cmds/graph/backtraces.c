#include <inttypes.h>

#include "cmds/graph/graph.h"
#include "utils/analysis/functions.h"
#include "utils/base/units.h"

/* A function that every level of a deep recursion calls has as many paths as there are levels. */
#define MAX_FRAMES 100

static int hottest_first(const void *left, const void *right, void *graph)
{
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;

	return call_graph_by_total(graph, a, b, NULL) ?: COMPARE(a, b);
}

static void put_frames(const struct call_graph *graph, uint32_t node, bool srcline,
		       struct text *out)
{
	uint32_t path[MAX_FRAMES];
	size_t count = call_graph_path(graph, node, path, MAX_FRAMES);
	size_t left_out = graph->nodes.items[node].depth - count;

	if (left_out)
		text_printf(out, "   [0-%zu] ...\n", left_out - 1);
	for (size_t i = 0; i < count; i++) {
		uint32_t id = graph->nodes.items[path[i]].function;
		const struct trace_function *function = &graph->trace->functions.items[id];

		text_printf(out, "   [%zu] %s (0x%" PRIx64 ")", left_out + i, function->name,
			    function_address(graph->trace, id));
		if (srcline)
			text_location(out, " [", function, "]");
		text_putc(out, '\n');
	}
}

static void put_figures(const struct call_node *sums, struct text *out)
{
	text_printf(out, ": hit %" PRIu64 ", time ", sums->calls);
	text_duration(out, sums->total);
	text_putc(out, '\n');
}

void graph_print_backtraces(const struct call_graph *graph, uint32_t name_id,
			    const struct graph_style *style, struct output *output)
{
	const struct call_node *nodes = graph->nodes.items;
	struct text *out = &output->text;
	VECTOR(uint32_t) ends = {0};
	struct call_node rest = {0};
	uint64_t whole = 0;
	size_t shown = 0;

	for (uint32_t i = GRAPH_ROOT; i != NO_ID;) {
		if (nodes[i].name_id != name_id) {
			i = call_graph_next(graph, i);
			continue;
		}
		vector_push(&ends, i);
		whole += nodes[i].total;
		i = call_graph_skip(graph, i);
	}
	vector_sort_with(&ends, hottest_first, (void *)graph);
	vector_for_each(end, &ends) {
		if (graph_is_minor(style, nodes[*end].total, whole)) {
			rest.calls += nodes[*end].calls;
			rest.total += nodes[*end].total;
			continue;
		}
		text_printf(out, " backtrace #%zu", shown++);
		put_figures(&nodes[*end], out);
		put_frames(graph, *end, style->srcline, out);
		text_putc(out, '\n');
		if (!output_pump(output))
			break;
	}
	if (shown < ends.count) {
		text_printf(out, " %zu more under %g%%", ends.count - shown, style->min_percent);
		put_figures(&rest, out);
		text_putc(out, '\n');
	}
	vector_deinit(&ends);
}
