#include "libmcount/counting.h"

#include <assert.h>

#include "libmcount/definitions.h"
#include "libmcount/new_edge.h"
#include "libmcount/session.h"
#include "libmcount/survey.h"

static_assert(offsetof(struct session_settings, counts_in_place) == SETTINGS_COUNTS_IN_PLACE,
	      "layout.h describes struct session_settings");

/* `caller` is NULL if the definition's own is right. */
static uint32_t counter_of(uint64_t word, const struct edge *caller)
{
	if (!caller)
		return word_definition(word);
	return definition_id(&(struct definition){.site = word_definition(word),
						  .caller = word_definition(caller->word),
						  .flags = CALL_PAIR});
}

static void count(struct writer *writer, uint32_t id)
{
	if (!id)
		count_loss(LOST_CALLS);
	else if (id < writer->size)
		increment_in_thread(&writer->words[writer->size + id]);
	else
		ADD(session->definitions[id].count, 1);
}

/*
 * The fast path finds this edge by the caller's thunk. It has no thunk of its own but that of the
 * plain edge, so endless tail calls need no endless edges.
 */
static void remember_tail_call(const struct edge *plain, uintptr_t callers_thunk, uint32_t id)
{
	struct edge edge = *plain;

	edge.key = callers_thunk;
	edge.word = word_of_call(0, id);
	edge.detours = DETOUR_ENTRY | DETOUR_QUICK_COUNT;
	if (id && has_plain_slot(plain) && !edge_find(edge.site, edge.key))
		edge_add(&edge, THUNK_NONE);
}

/* Any other thunk may be that of a distant ancestor, as most functions have none. */
static const struct edge *open_library_call(const uintptr_t *slot)
{
	const struct edge *edge = nearest_open_call(slot);

	return edge && session->definitions[word_definition(edge->word)].flags & CALL_LIBRARY
		       ? edge
		       : NULL;
}

void count_entry(struct writer *writer, const struct edge *edge, const uintptr_t *slot)
{
	const struct edge *jumper = edge_of_thunk(*slot);
	bool is_callback = !jumper && edge->detours & DETOUR_FAR_CALLER;
	uint32_t id = counter_of(edge->word, is_callback ? open_library_call(slot) : jumper);

	if (jumper)
		remember_tail_call(edge, *slot, id);
	count(writer, id);
}

void count_paired_entry(struct writer *writer, uint64_t word, uintptr_t return_address)
{
	count(writer, counter_of(word, edge_of_thunk(return_address)));
}
