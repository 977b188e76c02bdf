/* Code decoded once into runs of instructions, of which only the last may branch. */
#pragma once

#include <stdatomic.h>

#include "utils/pt/decode/place.h"
#include "utils/pt/instruction.h"

#define BLOCK_MAX_INSTRUCTIONS 64

enum block_role {
	BLOCK_CODE,
	BLOCK_STUB,  /* the linker's way to a function in another module */
	BLOCK_HOOK,  /* ftr's own */
	BLOCK_PATCH, /* one instruction that libmcount has written. It has no function */
};

/* It lies within one function, and never changes but for its `successors`. */
struct block {
	uint64_t address;
	struct period period; /* when the address space had this code */
	uint32_t space;
	uint8_t count;
	uint8_t role; /* enum block_role */
	uint8_t patch_role;
	bool is_simple; /* it is no stub or patch, and ends in a direct jump if in any branch */
	/* Hints that any thread may set: what came next after not taking, and taking, its branch.
	 */
	_Atomic(const struct block *) successors[2];
	struct instruction last;
	const struct code_function *function;
	const struct block *original; /* the instruction that a door or a copy stands for */
	uint64_t image_address;
	uint32_t number;     /* among all blocks */
	struct block *older; /* at the same address */
	uint8_t data[];      /* the instructions' sizes, then their bytes */
};

static inline const uint8_t *block_bytes(const struct block *block)
{
	return block->data + block->count;
}

static inline bool block_serves(const struct block *block, uint32_t space, uint64_t address,
				uint64_t time)
{
	return block->address == address && block->space == space && time >= block->period.from &&
	       time < block->period.until;
}

/* How many instructions come before the one at an address, or -1 if none starts there. */
int block_count_before(const struct block *block, uint64_t address);

/* Any thread may use it. It borrows both. */
struct block_store;

struct block_store *block_store_create(const struct recording *recording, struct image_set *images);
void block_store_destroy(struct block_store *store);

/* NULL if the code is unknown. */
const struct block *block_store_find(struct block_store *store, uint32_t space, uint64_t address,
				     uint64_t time);

/* The same for the one instruction that the file has at an address, whatever ran there. */
const struct block *block_store_original(struct block_store *store, uint32_t space,
					 uint64_t address, uint64_t time);

/* As image_landing_pad. */
uint64_t block_store_landing_pad(struct block_store *store, struct code_image *image,
				 uint64_t address);
struct code_place block_store_locate(struct block_store *store, uint32_t space, uint64_t address,
				     uint64_t time);

/* Keeps the threads that decode away from the images. */
void block_store_lock(struct block_store *store);
void block_store_unlock(struct block_store *store);

#define BLOCK_CACHE_SIZE 32768

/* One thread's way around the store's lock. All zeros is empty. */
struct block_cache {
	const struct block *blocks[BLOCK_CACHE_SIZE];
};

static inline const struct block *block_cache_find(struct block_cache *cache,
						   struct block_store *store, uint32_t space,
						   uint64_t address, uint64_t time)
{
	const struct block **slot = &cache->blocks[(address ^ address >> 15) % BLOCK_CACHE_SIZE];

	if (UNLIKELY(!*slot || !block_serves(*slot, space, address, time)))
		*slot = block_store_find(store, space, address, time);
	return *slot;
}

/* The same for the address that `from` led to, with one load where the cache takes three. */
static inline const struct block *block_cache_next(struct block_cache *cache,
						   struct block_store *store,
						   const struct block *from, uint64_t address,
						   uint64_t time)
{
	_Atomic(const struct block *) *hint =
		&((struct block *)from)->successors[address != instruction_end(&from->last)];
	const struct block *block = atomic_load_explicit(hint, memory_order_acquire);

	if (LIKELY(block && block_serves(block, from->space, address, time)))
		return block;
	block = block_cache_find(cache, store, space_holding(from->space, address), address, time);
	atomic_store_explicit(hint, block, memory_order_release);
	return block;
}
