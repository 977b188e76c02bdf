#include "utils/record/in_place_counts.h"

/* Counters are never reset, not even when another thread takes over the ring. */
static void sum_up(const struct arena *arena, uint64_t *totals, uint32_t count)
{
	for (uint32_t id = 0; id < count; id++)
		totals[id] = LOAD(arena->session->definitions[id].count);
	for (uint32_t ring = 0; ring < arena_rings_used(arena); ring++) {
		uint64_t size = ring_size(&arena->settings, ring);
		const uint64_t *counters = arena_ring_words(arena, ring) + size;

		for (uint32_t id = 0; id < MIN(count, size); id++)
			totals[id] += LOAD(counters[id]);
	}
}

/* The function that a return address lies in, or NO_ID if it has no name. */
static uint32_t function_before(struct functions *functions, uint64_t location)
{
	uint64_t address;
	struct code_file *file = code_files_find(functions->files, location - 1, &address);
	const struct symbol *symbol = file ? code_file_function(file, address) : NULL;

	if (!symbol || !symbol->name)
		return NO_ID;
	return functions_id(functions, location - 1 - address + symbol->address, ROLE_ADDRESSED);
}

static const struct call_kind *shown_kind(struct call_kinds *kinds, uint64_t id)
{
	const struct call_kind *kind = id < MAX_DEFINITIONS ? call_kinds_resolve(kinds, id) : NULL;

	return kind && !(kind->flags & KIND_HIDDEN) ? kind : NULL;
}

/* False if these calls are not to be shown. */
static bool edge_of_pair(struct call_kinds *kinds, const struct definition *pair,
			 struct trace_edge *edge)
{
	const struct call_kind *callee = shown_kind(kinds, pair->site);
	const struct call_kind *caller = shown_kind(kinds, pair->caller);

	if (!callee)
		return false;
	edge->callee = callee->function;
	edge->caller = caller ? caller->function : NO_ID;
	/* An instrumented library's own hook sees the call that was counted at its import. */
	return !caller || !(caller->flags & CALL_LIBRARY) || callee->flags & CALL_LIBRARY ||
	       !functions_have_one_name(kinds->functions, edge->caller, edge->callee);
}

static bool edge_of_definition(struct call_kinds *kinds, uint32_t id, struct trace_edge *edge)
{
	struct definition definition = kinds->arena->session->definitions[id];

	if (definition.flags & CALL_PAIR)
		return edge_of_pair(kinds, &definition, edge);

	const struct call_kind *kind = shown_kind(kinds, id);

	if (!kind)
		return false;
	edge->callee = kind->function;
	edge->caller = function_before(
		kinds->functions, kind->flags & KIND_INLINED ? definition.site : definition.caller);
	return true;
}

void collect_counts(struct call_kinds *kinds, collected_counts *collected,
		    struct edge_counts *counts)
{
	uint32_t last = LOAD(kinds->arena->session->last_definition);
	uint32_t count = MIN(last, MAX_DEFINITIONS - 1) + 1;
	AUTO_FREE uint64_t *totals = xcalloc(count, sizeof(*totals));

	sum_up(kinds->arena, totals, count);
	vector_extend_to(collected, count);
	for (uint32_t id = 1; id < count; id++) {
		struct trace_edge edge = {.count = totals[id] - collected->items[id]};

		collected->items[id] = totals[id];
		if (edge.count && edge_of_definition(kinds, id, &edge))
			edge_counts_add_edge(counts, &edge);
	}
}
