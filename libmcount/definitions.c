#include "libmcount/definitions.h"

#include "libmcount/request.h"
#include "libmcount/session.h"

#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

static uint32_t *bucket_of(const struct definition *wanted)
{
	uint64_t hash =
		(wanted->site * HASH_FACTOR + wanted->caller + wanted->function) * HASH_FACTOR;

	return &session->definition_buckets[(hash >> 32) % DEFINITION_BUCKETS];
}

static uint32_t find_definition(const struct definition *wanted)
{
	uint32_t id = LOAD(*bucket_of(wanted));

	/* The count ends a chain that the program has overwritten. */
	for (uint32_t steps = 0; id && id < MAX_DEFINITIONS && steps < MAX_DEFINITIONS; steps++) {
		const struct definition *known = &session->definitions[id];

		if (known->site == wanted->site && known->caller == wanted->caller &&
		    known->function == wanted->function && known->flags == wanted->flags)
			return id;
		id = known->next;
	}
	return 0;
}

/* Two processes may add equal definitions at once, which only wastes an id. */
static uint32_t add_definition(const struct definition *wanted)
{
	uint32_t *bucket = bucket_of(wanted);

	if (LOAD(session->last_definition) >= MAX_DEFINITIONS - 1)
		return 0;

	uint32_t id = ADD(session->last_definition, 1);

	if (id >= MAX_DEFINITIONS)
		return 0;

	struct definition *added = &session->definitions[id];

	*added = *wanted;
	do
		added->next = LOAD(*bucket);
	while (!REPLACE(*bucket, added->next, id));
	return id;
}

uint32_t definition_id(const struct definition *wanted)
{
	return find_definition(wanted) ?: add_definition(wanted);
}

const struct function_plan *plan_for_site(uint64_t site, enum request_kind kind)
{
	struct definition memo = {.site = site, .flags = CALL_SITE_ONLY};

	if (!settings.plans_functions)
		return NULL;

	uint32_t id = find_definition(&memo);

	if (id)
		return plan_at(session->definitions[id].plan);
	memo.plan = ask_recorder(kind, site, 0);
	add_definition(&memo);
	return plan_at(memo.plan);
}
