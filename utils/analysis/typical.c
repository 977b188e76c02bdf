#include "utils/analysis/typical.h"

/* For each node of `part`, the node of the same path in `whole`, or NO_ID. The caller frees it. */
static uint32_t *match_paths(const struct call_graph *part, const struct call_graph *whole)
{
	uint32_t *matches = xcalloc(part->nodes.count, sizeof(*matches));

	for (uint32_t i = GRAPH_ROOT + 1; i < part->nodes.count; i++) {
		const struct call_node *node = &part->nodes.items[i];
		uint32_t parent = matches[node->parent];

		matches[i] =
			parent == NO_ID ? NO_ID : call_graph_find(whole, parent, node->name_id);
	}
	return matches;
}

static void subtract(struct call_graph *whole, const struct call_graph *part)
{
	AUTO_FREE uint32_t *matches = match_paths(part, whole);

	for (uint32_t i = 0; i < part->nodes.count; i++) {
		if (matches[i] == NO_ID)
			continue;
		struct call_node *sums = &whole->nodes.items[matches[i]];

		sums->calls -= MIN(sums->calls, part->nodes.items[i].calls);
		sums->total -= MIN(sums->total, part->nodes.items[i].total);
	}
}

void typical_init(struct typical *typical, const struct slowest *slowest, uint32_t name_id,
		  const struct reader *reader)
{
	const struct call_graph *graph = &slowest->graph;
	AUTO_FREE uint32_t *above = call_graph_recursions(graph);

	call_graph_callees(graph, name_id, &typical->sums);

	const struct call_node all = typical->sums.nodes.items[GRAPH_ROOT];

	typical->is_known = all.calls > 1;
	vector_for_each(call, &slowest->calls) {
		AUTO_GRAPH struct call_graph outlier = {0};

		if (!typical->is_known || call->exit.duration <= all.total / all.calls)
			break;
		if (graph->nodes.items[call->node].name_id != name_id || above[call->node] != NO_ID)
			continue;
		slowest_call_graph(slowest, call, reader, &outlier);
		subtract(&typical->sums, &outlier);
	}
	typical->is_known &= typical->sums.nodes.items[GRAPH_ROOT].calls > 0;
}

void typical_deinit(struct typical *typical)
{
	call_graph_deinit(&typical->sums);
}

/* One for each node of the call. The caller frees the array. */
static struct excess *measure(const struct typical *typical, const struct call_graph *call)
{
	const struct call_node *sums = typical->sums.nodes.items;
	AUTO_FREE uint32_t *matches = match_paths(call, &typical->sums);
	struct excess *paths = xcalloc(call->nodes.count, sizeof(*paths));

	for (uint32_t i = 0; i < call->nodes.count; i++) {
		const struct call_node *node = &call->nodes.items[i];

		paths[i] = (struct excess){node->function, node->depth, node->total,
					   node->calls,    0,           0};
		if (!typical->is_known || matches[i] == NO_ID)
			continue;
		paths[i].typical_time = sums[matches[i]].total / sums[GRAPH_ROOT].calls;
		paths[i].typical_calls =
			(double)sums[matches[i]].calls / (double)sums[GRAPH_ROOT].calls;
	}
	return paths;
}

/*
 * For each path, the time that it took too long; or all its time, if the call as a whole is about
 * as fast as usual. The caller frees the array.
 */
static uint64_t *blame(const struct excess *paths, size_t count)
{
	uint64_t usual = paths[GRAPH_ROOT].typical_time;
	bool is_slow = paths[GRAPH_ROOT].time > usual + usual / (100 / SLOW_MIN_PERCENT);
	uint64_t *shares = xcalloc(count, sizeof(*shares));

	for (size_t i = 0; i < count; i++)
		shares[i] =
			paths[i].time - (is_slow ? MIN(paths[i].time, paths[i].typical_time) : 0);
	return shares;
}

static int by_share(const struct call_graph *call, uint32_t a, uint32_t b, const void *context)
{
	const uint64_t *shares = context;

	(void)call;
	return COMPARE(shares[b], shares[a]);
}

/* The worst path that is not chosen but whose caller is, or NO_ID if none is worth naming. */
static uint32_t choose_next(const struct call_graph *call, const uint64_t *shares,
			    const bool *is_chosen)
{
	uint64_t worst = shares[GRAPH_ROOT] / (100 / EXCESS_MIN_PERCENT);
	uint32_t next = NO_ID;

	for (uint32_t i = GRAPH_ROOT + 1; i < call->nodes.count; i++) {
		if (is_chosen[i] || !is_chosen[call->nodes.items[i].parent] || shares[i] <= worst)
			continue;
		worst = shares[i];
		next = i;
	}
	return next;
}

void typical_compare(const struct typical *typical, struct call_graph *call, size_t limit,
		     excess_list *excesses)
{
	AUTO_FREE struct excess *paths = measure(typical, call);
	AUTO_FREE uint64_t *shares = blame(paths, call->nodes.count);
	AUTO_FREE bool *is_chosen = xcalloc(call->nodes.count, sizeof(*is_chosen));
	uint32_t next = GRAPH_ROOT;

	for (size_t count = 0; count <= limit && next != NO_ID; count++) {
		is_chosen[next] = true;
		next = choose_next(call, shares, is_chosen);
	}
	call_graph_sort(call, by_share, shares);
	for (uint32_t i = GRAPH_ROOT; i != NO_ID; i = call_graph_next(call, i))
		if (is_chosen[i])
			vector_push(excesses, paths[i]);
}
