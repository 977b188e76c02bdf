/* Hash maps from numbers or strings to numbers. All zeros is an empty map. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_entry {
	uint64_t key;
	uint64_t value;
	bool used;
};

struct map {
	struct map_entry *entries;
	size_t count;
	size_t capacity; /* zero or a power of two */
};

void map_deinit(struct map *map);
/* The value's address, valid until the map changes, or NULL. */
uint64_t *map_find(const struct map *map, uint64_t key);
void map_set(struct map *map, uint64_t key, uint64_t value);
void map_remove(struct map *map, uint64_t key);

/* Declares `entry` as a pointer to each entry in turn, in no particular order. */
#define map_for_each(entry, map)                                               \
	for (const struct map_entry *entry = (map)->entries;                   \
	     (entry) && (entry) < (map)->entries + (map)->capacity; (entry)++) \
		if ((entry)->used)

/* One key for two ids. The map folds a key's halves together, so they are spread first. */
static inline uint64_t map_pair_key(uint32_t first, uint32_t second)
{
	return ((uint64_t)first << 32 | second) * 0x9e3779b97f4a7c15;
}

/* The keys are borrowed, and must outlive the map. */
struct string_map {
	struct map by_hash; /* to an index in `entries`; a taken hash moves on to the next number */
	struct string_map_entry *entries;
	size_t capacity;
};

void string_map_deinit(struct string_map *map);
uint64_t *string_map_find(const struct string_map *map, const char *key);
void string_map_set(struct string_map *map, const char *key, uint64_t value);
