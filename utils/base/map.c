#include "utils/base/map.h"

#include <string.h>

#include "utils/base/vector.h"

struct string_map_entry {
	const char *key;
	uint64_t value;
};

void map_deinit(struct map *map)
{
	free(map->entries);
	*map = (struct map){0};
}

static size_t home_of(const struct map *map, uint64_t key)
{
	return ((key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 32) & (map->capacity - 1);
}

/* The entry that holds the key, or the free one where it belongs. */
static struct map_entry *probe(const struct map *map, uint64_t key)
{
	size_t index = home_of(map, key);

	while (map->entries[index].used && map->entries[index].key != key)
		index = (index + 1) & (map->capacity - 1);
	return &map->entries[index];
}

static void grow(struct map *map)
{
	struct map old = *map;

	map->capacity = MAX(old.capacity * 2, 16);
	map->entries = xcalloc(map->capacity, sizeof(*map->entries));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.entries[i].used)
			*probe(map, old.entries[i].key) = old.entries[i];
	free(old.entries);
}

uint64_t *map_find(const struct map *map, uint64_t key)
{
	if (!map->count)
		return NULL;
	struct map_entry *entry = probe(map, key);
	return entry->used ? &entry->value : NULL;
}

void map_set(struct map *map, uint64_t key, uint64_t value)
{
	if (map->count * 2 >= map->capacity)
		grow(map);
	struct map_entry *entry = probe(map, key);
	map->count += !entry->used;
	*entry = (struct map_entry){.key = key, .value = value, .used = true};
}

void map_remove(struct map *map, uint64_t key)
{
	if (!map_find(map, key))
		return;
	size_t mask = map->capacity - 1;
	size_t hole = probe(map, key) - map->entries;

	/* Move later entries back, so that no search stops early at the hole. */
	for (size_t i = (hole + 1) & mask; map->entries[i].used; i = (i + 1) & mask) {
		if (((i - home_of(map, map->entries[i].key)) & mask) >= ((i - hole) & mask)) {
			map->entries[hole] = map->entries[i];
			hole = i;
		}
	}
	map->entries[hole].used = false;
	map->count--;
}

void string_map_deinit(struct string_map *map)
{
	map_deinit(&map->by_hash);
	free(map->entries);
	*map = (struct string_map){0};
}

/* The number under which the key is stored, or the free one where it belongs. */
static uint64_t hash_of(const struct string_map *map, const char *key)
{
	uint64_t hash = 0xcbf29ce484222325;
	const uint64_t *index;

	for (const char *byte = key; *byte; byte++)
		hash = (hash ^ (unsigned char)*byte) * 0x100000001b3;
	while ((index = map_find(&map->by_hash, hash)) &&
	       strcmp(map->entries[*index].key, key) != 0)
		hash++;
	return hash;
}

uint64_t *string_map_find(const struct string_map *map, const char *key)
{
	const uint64_t *index = map_find(&map->by_hash, hash_of(map, key));

	return index ? &map->entries[*index].value : NULL;
}

void string_map_set(struct string_map *map, const char *key, uint64_t value)
{
	uint64_t hash = hash_of(map, key);
	const uint64_t *known = map_find(&map->by_hash, hash);
	size_t index = known ? *known : map->by_hash.count;

	if (index == map->capacity)
		map->entries =
			vector_grow(map->entries, sizeof(*map->entries), index + 1, &map->capacity);
	map->entries[index] = (struct string_map_entry){key, value};
	map_set(&map->by_hash, hash, index);
}
