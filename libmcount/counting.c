#include "libmcount/counting.h"

#include <assert.h>

#include "libmcount/definitions.h"
#include "libmcount/session.h"
#include "libmcount/survey.h"

static_assert(offsetof(struct session_settings, counts_in_place) == SETTINGS_COUNTS_IN_PLACE,
	      "layout.h describes struct session_settings");

/* `caller` is NULL if the definition's own is right. */
static void count(struct writer *writer, uint64_t word, const struct edge *caller)
{
	uint32_t id = word_definition(word);

	if (caller)
		id = definition_id(&(struct definition){
			.site = id, .caller = word_definition(caller->word), .flags = CALL_PAIR});
	if (!id)
		count_loss(LOST_CALLS);
	else if (id < writer->size)
		increment_in_thread(&writer->words[writer->size + id]);
	else
		ADD(session->definitions[id].count, 1);
}

void count_entry(struct writer *writer, const struct edge *edge, const uintptr_t *slot)
{
	bool is_from_afar = edge->detours & DETOUR_FAR_CALLER;

	count(writer, edge->word,
	      edge_of_thunk(*slot)
		      ?: is_from_afar ? nearest_open_call(slot)
				      : NULL);
}

void count_paired_entry(struct writer *writer, uint64_t word, uintptr_t return_address)
{
	count(writer, word, edge_of_thunk(return_address));
}
