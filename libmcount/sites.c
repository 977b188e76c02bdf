#include "libmcount/sites.h"

#include "libmcount/pauses.h"
#include "libmcount/request.h"
#include "libmcount/session.h"

#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)
#define FROM_PLAN (SITE_ARGUMENTS | SITE_RETVAL)

static uint32_t *bucket_of(const struct site *wanted)
{
	uint64_t hash = (wanted->location + wanted->function) * HASH_FACTOR;

	return &session->site_buckets[(hash >> 32) % SITE_BUCKETS];
}

uint32_t site_find(const struct site *wanted)
{
	uint32_t id = LOAD(*bucket_of(wanted));

	/* The count ends a chain that the program has overwritten. */
	for (uint32_t steps = 0; id && id < MAX_SITES && steps < MAX_SITES; steps++) {
		const struct site *known = &sites[id];

		if (known->location == wanted->location && known->function == wanted->function &&
		    (known->flags & ~FROM_PLAN) == (wanted->flags & ~FROM_PLAN))
			return id;
		id = known->next;
	}
	return 0;
}

/* Two processes may add equal sites at once, which only wastes an id. */
uint32_t site_add(const struct site *wanted)
{
	uint32_t *bucket = bucket_of(wanted);

	if (LOAD(session->last_site) >= MAX_SITES - 1)
		return 0;

	uint32_t id = ADD(session->last_site, 1);

	if (id >= MAX_SITES)
		return 0;

	struct site *added = &sites[id];

	*added = *wanted;
	do
		added->next = LOAD(*bucket);
	while (!REPLACE(*bucket, added->next, id));
	return id;
}

/* Another process may have had it made, and then it is not yet in this one's reach. */
static NOT_INLINED const struct function_plan *fetch_plan(uint32_t id)
{
	PAUSE;

	if (LOAD(sites[id].plan) == PLAN_NOT_YET)
		ask_recorder(REQUEST_SITE, id, 0);
	reach_plans();
	return plan_at(LOAD(sites[id].plan));
}

const struct function_plan *plan_of_site(uint32_t id)
{
	uint32_t offset = LOAD(sites[id].plan);

	return offset ? plan_at(offset) ?: fetch_plan(id) : NULL;
}
