#include "utils/base/units.h"
#include "utils/export/export.h"
#include "utils/export/flame.h"

#define WANTED_SAMPLES 1000000

/* The shortest of 1 us, 10 us, ... 1 s that gives no more than about a million samples. */
static uint64_t default_sample_time(uint64_t running_time)
{
	uint64_t period = NS_PER_US;

	while (period < NS_PER_S && running_time / period > WANTED_SAMPLES)
		period *= 10;
	return period;
}

static uint64_t sample_period(const struct export_request *request, uint64_t whole)
{
	if (request->by_instructions)
		return 1;
	return request->sample_time ?: default_sample_time(whole);
}

/* What a callee has left over after its whole samples stays with its caller, so none is lost. */
static uint64_t own_samples(const struct call_graph *graph, const uint64_t *times, uint32_t node,
			    uint64_t period)
{
	const struct call_node *nodes = graph->nodes.items;
	uint64_t samples = times[node] / period;

	for (uint32_t child = nodes[node].first_child; child != NO_ID;
	     child = nodes[child].next_sibling)
		samples -= times[child] / period;
	return samples;
}

/* The format has no escapes, and a semicolon would split the frame in two. */
static void put_frame(struct text *path, const char *name)
{
	for (; *name; name++)
		text_putc(path, *name == ';' ? ':' : *name);
	text_putc(path, ';');
}

static void put_stack(struct text *out, const struct text *path, uint64_t samples)
{
	text_append(out, path->data, path->length - 1);
	text_putc(out, ' ');
	text_decimal(out, samples, 0);
	text_putc(out, '\n');
}

static void put_stacks(const struct call_graph *graph, const struct export_request *request)
{
	AUTO_FREE uint64_t *times =
		flame_widths(graph, request->by_instructions ? node_instructions : node_self_time);
	AUTO_FREE size_t *path_lengths = xcalloc(graph->nodes.count, sizeof(size_t)); /* by depth */
	AUTO_TEXT struct text path = {0};
	uint64_t period = sample_period(request, times[GRAPH_ROOT]);
	uint32_t node = call_graph_next(graph, GRAPH_ROOT);

	while (node != NO_ID && output_pump(request->output)) {
		uint32_t depth = graph->nodes.items[node].depth;

		if (times[node] < period) {
			node = call_graph_skip(graph, node);
			continue;
		}
		uint64_t samples = own_samples(graph, times, node, period);

		path.length = path_lengths[depth - 1];
		put_frame(&path, call_graph_name(graph, node));
		path_lengths[depth] = path.length;
		if (samples)
			put_stack(&request->output->text, &path, samples);
		node = call_graph_next(graph, node);
	}
}

struct error *export_folded(const struct export_request *request)
{
	struct call_graph graph;
	struct error *error = flame_read(&graph, request->reader, request->by_instructions);

	if (!error)
		put_stacks(&graph, request);
	call_graph_deinit(&graph);
	return error;
}
