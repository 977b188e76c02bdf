#include "libmcount/loader.h"

#include <link.h>

#include "libmcount/peek.h"
#include "libmcount/strings.h"

#define HIDDEN_VERSION 0x8000
#define MAX_LOADED_FILES 65536

extern void *__libc_stack_end;

char **initial_environment(void)
{
	long *argument_count = __libc_stack_end;

	return (char **)argument_count + *argument_count + 2;
}

static struct loaded_file file_of(const struct link_map *map)
{
	return (struct loaded_file){map->l_addr, (uintptr_t)map->l_ld, (uintptr_t)map->l_name};
}

struct loaded_file loaded_program(void)
{
	return file_of(_r_debug.r_map);
}

/* Another thread may be unloading a file, so each link is copied with care. */
struct file_walk {
	struct link_map map;
	size_t count;
};

static bool walk_files(struct file_walk *walk)
{
	const struct link_map *next = walk->count ? walk->map.l_next : _r_debug.r_map;

	if (!next || walk->count++ == MAX_LOADED_FILES ||
	    !is_readable((uintptr_t)next, sizeof(*next)))
		return false;
	walk->map = *next;
	return true;
}

struct loaded_file loaded_file_near(uintptr_t address)
{
	struct loaded_file nearest = {0};
	struct file_walk walk = {0};

	while (walk_files(&walk)) {
		if (walk.map.l_addr <= address &&
		    (!nearest.dynamic || walk.map.l_addr > nearest.bias))
			nearest = file_of(&walk.map);
	}
	return nearest;
}

/* The program's `_r_debug` may be a copy. The loader leaves the address of its own in DT_DEBUG. */
static const struct r_debug *first_namespace(void)
{
	for (const ElfW(Dyn) *entry = _r_debug.r_map->l_ld; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr)
			return (const struct r_debug *)entry->d_un.d_ptr;
	}
	return &_r_debug;
}

/* Since glibc 2.35 a link to the next follows each, as in struct r_debug_extended. */
static const struct r_debug *next_namespace(const struct r_debug *space)
{
	return space->r_version >= 2 ? *(const struct r_debug *const *)(space + 1) : NULL;
}

void for_each_loaded_file(void (*visit)(const struct loaded_file *file, void *context),
			  void *context)
{
	for (const struct r_debug *space = first_namespace(); space;
	     space = next_namespace(space)) {
		for (const struct link_map *map = space->r_map; map; map = map->l_next) {
			struct loaded_file file = file_of(map);

			if (file.dynamic)
				visit(&file, context);
		}
	}
}

bool are_loaded_files_consistent(void)
{
	const struct r_debug *space = first_namespace();

	while (space && space->r_state == RT_CONSISTENT)
		space = next_namespace(space);
	return !space;
}

uintptr_t loader_breakpoint(void)
{
	return _r_debug.r_brk;
}

static const void *dynamic_table(const struct link_map *map, long tag)
{
	for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		uintptr_t address = entry->d_un.d_ptr;

		/* The loader relocates these in place, unless they are read-only as in the vdso. */
		if (entry->d_tag == tag)
			return (const void *)(address < map->l_addr ? address + map->l_addr
								    : address);
	}
	return NULL;
}

static struct link_map map_of(const struct loaded_file *file)
{
	return (struct link_map){.l_addr = file->bias, .l_ld = (void *)file->dynamic};
}

const char *file_string(const struct loaded_file *file, uint32_t offset)
{
	const struct link_map map = map_of(file);

	return (const char *)dynamic_table(&map, DT_STRTAB) + offset;
}

/* Undefined symbols come before those that are hashed. */
bool file_imports(const struct loaded_file *file, const char *name)
{
	const struct link_map map = map_of(file);
	const uint32_t *table = dynamic_table(&map, DT_GNU_HASH) ?: dynamic_table(&map, DT_HASH);
	const ElfW(Sym) *symbols = dynamic_table(&map, DT_SYMTAB);
	const char *names = dynamic_table(&map, DT_STRTAB);

	for (uint32_t i = 1; table && symbols && i < table[1]; i++) {
		if (symbols[i].st_shndx == SHN_UNDEF &&
		    same_string(names + symbols[i].st_name, name))
			return true;
	}
	return false;
}

static const ElfW(Sym) *
	symbol_if_named(const struct link_map *map, uint32_t index, const char *name)
{
	const ElfW(Sym) *symbol = (const ElfW(Sym) *)dynamic_table(map, DT_SYMTAB) + index;
	const ElfW(Half) *versions = dynamic_table(map, DT_VERSYM);
	const char *names = dynamic_table(map, DT_STRTAB);

	if (symbol->st_shndx == SHN_UNDEF || !same_string(names + symbol->st_name, name) ||
	    (versions && versions[index] & HIDDEN_VERSION))
		return NULL;
	return symbol;
}

static const ElfW(Sym) *
	find_by_gnu_hash(const struct link_map *map, const uint32_t *table, const char *name)
{
	const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof(*table));
	const uint32_t *chain = buckets + table[0] - table[1];
	uint32_t hash = 5381;

	for (const char *next = name; *next; next++)
		hash = hash * 33 + (uint8_t)*next;
	for (uint32_t index = buckets[hash % table[0]]; index; index++) {
		const ElfW(Sym) *symbol =
			chain[index] / 2 == hash / 2 ? symbol_if_named(map, index, name) : NULL;

		if (symbol || chain[index] & 1)
			return symbol;
	}
	return NULL;
}

static const ElfW(Sym) * find_symbol(const struct link_map *map, const char *name)
{
	const uint32_t *gnu_table = dynamic_table(map, DT_GNU_HASH);
	const uint32_t *old_table = dynamic_table(map, DT_HASH);
	const ElfW(Sym) *symbol = NULL;

	if (gnu_table)
		return gnu_table[0] ? find_by_gnu_hash(map, gnu_table, name) : NULL;
	for (uint32_t index = 0; old_table && !symbol && index < old_table[1]; index++)
		symbol = symbol_if_named(map, index, name);
	return symbol;
}

static void *find_from(const struct link_map *map, const char *name)
{
	for (; map; map = map->l_next) {
		const ElfW(Sym) *symbol = find_symbol(map, name);

		if (symbol)
			return (void *)(map->l_addr + symbol->st_value);
	}
	return NULL;
}

static const struct link_map *own_link(void)
{
	const struct link_map *map = _r_debug.r_map;

	while (map->l_ld != _DYNAMIC && map->l_next)
		map = map->l_next;
	return map;
}

void *next_definition(const char *name)
{
	return find_from(own_link()->l_next, name);
}

void *libc_definition(const char *name)
{
	const struct link_map *libc = own_link();

	while (libc->l_next && !find_symbol(libc, "gnu_get_libc_version"))
		libc = libc->l_next;

	const ElfW(Sym) *symbol = find_symbol(libc, name);

	return symbol ? (void *)(libc->l_addr + symbol->st_value) : NULL;
}

void *first_definition(const char *name)
{
	return find_from(_r_debug.r_map, name);
}

const char *runtime_path(void)
{
	return own_link()->l_name;
}
