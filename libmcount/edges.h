/*
 * An edge is a hook site together with a return address. Each has one return thunk, and where that
 * leads never changes. So a return depends on nothing that longjmp, an exception or a fiber can
 * upset. Edges are found by their site and key, without a lock.
 */
#pragma once

#include "libmcount/layout.h"
#include "libmcount/shared.h"

struct edge {
	uintptr_t site;
	uintptr_t key;   /* the return address; for a tail call, `jump` and KEY_ bits */
	uint64_t word;   /* its definition, in place for a record */
	uintptr_t thunk; /* 0 if the return address is left alone */
	uintptr_t jump;  /* where the thunk goes: `real_return`, or the thunk of an earlier call */
	uintptr_t real_return;
	struct edge *next;
	uint32_t plan; /* its function plan's offset, or 0 */
	uint8_t detours;
	bool opens; /* its entry goes on through its thunk's opener */
	uint8_t slot_rule;
	uint8_t chain_length : 7; /* the thunks that follow `jump` */
	bool wakes_hooks : 1;
};

enum thunk_kind {
	THUNK_NONE,
	THUNK_PLAIN,
	THUNK_PREDICTED, /* a plain one stands in if there are no more, and then `opens` is cleared
			  */
};

const struct edge *edge_find(uintptr_t site, uintptr_t key);

/* Keeps a copy. NULL if the pool is full. */
const struct edge *edge_add(const struct edge *wanted, enum thunk_kind thunk);
bool edges_are_full(void);
/* Both are for one that is kept. */
size_t edge_index(const struct edge *edge);
bool edge_is_predicted(const struct edge *edge);

/* The edge whose thunk holds this address, or NULL. */
const struct edge *edge_of_thunk(uintptr_t address);

/* The same, unless the call has returned: that leaves the address of the thunk's jump. */
const struct edge *edge_of_open_call(uintptr_t address);

/* Stops finding it. Its thunk keeps working. */
void edge_retire(const struct edge *edge);

typedef uintptr_t site_map_fn(uintptr_t site);
/* The same for all that lead into or out of this range. `map` says where a site really is. */
void edges_retire(uintptr_t start, uintptr_t end, site_map_fn *map);
