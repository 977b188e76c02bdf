/* Remembers how each type is passed, as that takes long to read from DWARF. */
#pragma once

#include "arch/x86_64/convention.h"
#include "utils/base/map.h"
#include "utils/base/vector.h"

/* All zeros is empty. Types go by the addresses of their DIEs, so it must not outlive a module. */
struct shape_cache {
	struct map indexes;
	VECTOR(struct shape) shapes;
};

static inline void shape_cache_deinit(struct shape_cache *cache)
{
	map_deinit(&cache->indexes);
	vector_deinit(&cache->shapes);
}

/* In these two, a null cache keeps nothing. */
static inline const struct shape *shape_cache_find(const struct shape_cache *cache, const void *die)
{
	const uint64_t *index = cache ? map_find(&cache->indexes, (uintptr_t)die) : NULL;

	return index ? &cache->shapes.items[*index] : NULL;
}

static inline struct shape shape_cache_add(struct shape_cache *cache, const void *die,
					   struct shape shape)
{
	if (cache) {
		map_set(&cache->indexes, (uintptr_t)die, cache->shapes.count);
		vector_push(&cache->shapes, shape);
	}
	return shape;
}
