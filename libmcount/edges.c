#include "libmcount/edges.h"

#include <assert.h>

#include "libmcount/system.h"
#include "utils/base/macros.h"

#define RETIRED (UINT64_C(1) << 63) /* in `site` */

static_assert(offsetof(struct edge, site) == EDGE_SITE && offsetof(struct edge, key) == EDGE_KEY &&
		      offsetof(struct edge, word) == EDGE_WORD &&
		      offsetof(struct edge, thunk) == EDGE_THUNK &&
		      offsetof(struct edge, jump) == EDGE_JUMP &&
		      offsetof(struct edge, real_return) == EDGE_RETURN &&
		      offsetof(struct edge, next) == EDGE_NEXT &&
		      offsetof(struct edge, detours) == EDGE_DETOURS &&
		      offsetof(struct edge, opens) == EDGE_OPENS &&
		      sizeof(struct edge) == 1 << EDGE_SHIFT,
	      "layout.h describes struct edge");

extern INTERNAL const char return_thunks[];

struct edge edges[ALL_EDGES] __attribute__((aligned(sizeof(struct edge))));
struct edge *edge_buckets[1 << EDGE_BUCKET_BITS];
/* What the exit hook adds to the scaled address of a thunk's jump, to get that of its edge. */
uintptr_t edge_bias;

struct pool {
	uint32_t start;
	uint32_t next;
	uint32_t end;
};

/* The first thunk is not used: its address is that of the pool, and the hooks leave it around. */
static struct pool plain_pool = {0, 1, MAX_EDGES};
/* Nor is this pool's, which holds the first opener. */
static struct pool predicted_pool = {MAX_EDGES, MAX_EDGES + 1, ALL_EDGES};

static struct edge **bucket_of(uintptr_t site, uintptr_t key)
{
	uint32_t hash = ((uint32_t)site * EDGE_HASH_FACTOR + (uint32_t)key) * EDGE_HASH_FACTOR;

	return &edge_buckets[hash >> (32 - EDGE_BUCKET_BITS)];
}

const struct edge *edge_find(uintptr_t site, uintptr_t key)
{
	const struct edge *edge = LOAD(*bucket_of(site, key));

	while (edge && (edge->site != site || edge->key != key))
		edge = edge->next;
	return edge;
}

/* A library that is loaded again and again, at one address, needs no new edges. */
static const struct edge *revive(const struct edge *wanted)
{
	struct edge *edge = LOAD(*bucket_of(wanted->site, wanted->key));

	for (; edge; edge = edge->next) {
		if (edge->key == wanted->key && edge->word == wanted->word &&
		    REPLACE(edge->site, wanted->site | RETIRED, wanted->site))
			return edge;
	}
	return NULL;
}

static bool is_full(const struct pool *pool)
{
	return LOAD(pool->next) >= pool->end;
}

static struct edge *take_from(struct pool *pool)
{
	uint32_t index = is_full(pool) ? pool->end : ADD(pool->next, 1) - 1;

	return index < pool->end ? &edges[index] : NULL;
}

bool edges_are_full(void)
{
	return is_full(&plain_pool);
}

size_t edge_index(const struct edge *edge)
{
	return edge - edges;
}

bool edge_is_predicted(const struct edge *edge)
{
	return edge_index(edge) >= predicted_pool.start;
}

const struct edge *edge_add(const struct edge *wanted, enum thunk_kind thunk)
{
	struct edge **bucket = bucket_of(wanted->site, wanted->key);
	const struct edge *revived = revive(wanted);

	if (revived)
		return revived;

	struct edge *edge = thunk == THUNK_PREDICTED ? take_from(&predicted_pool) : NULL;

	edge = edge ?: take_from(&plain_pool);
	if (!edge)
		return NULL;
	edge_bias = (uintptr_t)edges -
		    (((uintptr_t)return_thunks + THUNK_CALL_SIZE) << (EDGE_SHIFT - THUNK_SHIFT));
	*edge = *wanted;
	edge->opens &= edge_is_predicted(edge);
	if (thunk != THUNK_NONE)
		edge->thunk = (uintptr_t)return_thunks + (edge_index(edge) << THUNK_SHIFT);
	do
		edge->next = LOAD(*bucket);
	while (!REPLACE(*bucket, edge->next, edge));
	return edge;
}

const struct edge *edge_of_thunk(uintptr_t address)
{
	uintptr_t index = (address - (uintptr_t)return_thunks) >> THUNK_SHIFT;

	return index < ALL_EDGES ? &edges[index] : NULL;
}

const struct edge *edge_of_open_call(uintptr_t address)
{
	if (address % (1 << THUNK_SHIFT) || address == (uintptr_t)return_thunks)
		return NULL;
	return edge_of_thunk(address);
}

void edge_retire(const struct edge *edge)
{
	STORE(edges[edge_index(edge)].site, edge->site | RETIRED);
}

static void retire_in(const struct pool *pool, uintptr_t start, uintptr_t end, site_map_fn *map)
{
	const struct edge *last = edges + MIN(LOAD(pool->next), pool->end);

	for (const struct edge *edge = edges + pool->start; edge < last; edge++) {
		if (map(edge->site) - start < end - start ||
		    edge->real_return - start < end - start)
			edge_retire(edge);
	}
}

void edges_retire(uintptr_t start, uintptr_t end, site_map_fn *map)
{
	retire_in(&plain_pool, start, end, map);
	retire_in(&predicted_pool, start, end, map);
}
