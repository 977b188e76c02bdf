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
		      sizeof(struct edge) == 1 << EDGE_SHIFT,
	      "layout.h describes struct edge");

extern INTERNAL const char return_thunks[];

struct edge edges[MAX_EDGES] __attribute__((aligned(sizeof(struct edge))));
struct edge *edge_buckets[1 << EDGE_BUCKET_BITS];
/* What the exit hook adds to the scaled address of a thunk's jump, to get that of its edge. */
uintptr_t edge_bias;
/* The first thunk is not used: its address is that of the pool, and the hooks leave it around. */
static uint32_t edges_used = 1;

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

bool edges_are_full(void)
{
	return LOAD(edges_used) >= MAX_EDGES;
}

size_t edge_index(const struct edge *edge)
{
	return edge - edges;
}

const struct edge *edge_add(const struct edge *wanted, bool with_thunk)
{
	struct edge **bucket = bucket_of(wanted->site, wanted->key);
	const struct edge *revived = revive(wanted);

	if (revived || edges_are_full())
		return revived;

	uint32_t index = ADD(edges_used, 1) - 1;

	if (index >= MAX_EDGES)
		return NULL;

	struct edge *edge = &edges[index];

	edge_bias = (uintptr_t)edges -
		    (((uintptr_t)return_thunks + STUB_CALL_SIZE) << (EDGE_SHIFT - STUB_SHIFT));
	*edge = *wanted;
	if (with_thunk)
		edge->thunk = (uintptr_t)return_thunks + ((uintptr_t)index << STUB_SHIFT);
	do
		edge->next = LOAD(*bucket);
	while (!REPLACE(*bucket, edge->next, edge));
	return edge;
}

const struct edge *edge_of_thunk(uintptr_t address)
{
	uintptr_t index = (address - (uintptr_t)return_thunks) >> STUB_SHIFT;

	return index < MAX_EDGES ? &edges[index] : NULL;
}

const struct edge *edge_of_open_call(uintptr_t address)
{
	if (address % (1 << STUB_SHIFT) || address == (uintptr_t)return_thunks)
		return NULL;
	return edge_of_thunk(address);
}

void edge_retire(const struct edge *edge)
{
	STORE(edges[edge_index(edge)].site, edge->site | RETIRED);
}

void edges_retire(uintptr_t start, uintptr_t end)
{
	uint32_t count = MIN(LOAD(edges_used), MAX_EDGES);

	for (struct edge *edge = edges; edge < edges + count; edge++) {
		if (edge->site - start < end - start || edge->real_return - start < end - start)
			edge_retire(edge);
	}
}
