#include "utils/record/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "utils/base/process_maps.h"
#include "utils/base/strings.h"
#include "utils/symbols/imports.h"

#define FIRST_LOCATION 4096
#define LOCATION_ALIGNMENT 4096
#define DELETED " (deleted)"

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t file_start; /* where the first byte of that file is mapped */
	char *path;
};

void code_files_deinit(struct code_files *files)
{
	vector_for_each(file, &files->all) {
		elf_module_destroy((*file)->elf);
		return_sites_deinit(&(*file)->returns);
		vector_deinit(&(*file)->untraced_calls);
		free(*file);
	}
	vector_deinit(&files->all);
}

static bool find_mapping(int tid, uint64_t address, struct mapping *mapping)
{
	AUTO_MAPS process_maps maps;

	process_maps_init_up_to(&maps, tid, address);
	const struct process_mapping *found = process_maps_find(&maps, address);

	if (!found || *found->path != '/')
		return false;
	*mapping = (struct mapping){found->start, found->end, 0, xstrdup(found->path)};
	for (const struct process_mapping *earlier = maps.items; earlier <= found; earlier++) {
		if (!earlier->file_offset)
			mapping->file_start = earlier->start;
	}
	return true;
}

PRINTF_LIKE(1, 2) static int open_path(const char *format, ...)
{
	char path[2 * PATH_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static char *deleted_suffix(char *path)
{
	char *tail = path + strlen(path) - MIN(strlen(path), strlen(DELETED));

	return strcmp(tail, DELETED) == 0 ? tail : NULL;
}

/* A deleted file, or one from memfd_create, has no path. */
static int open_mapped(int tid, struct mapping *mapping, const char *name)
{
	char *suffix = deleted_suffix(mapping->path);
	int fd = open_path("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, mapping->start,
			   mapping->end);

	if (fd < 0 && !*name && suffix)
		fd = open_path("/proc/%d/exe", tid);
	if (fd < 0 && starts_with(name, "/proc/self/"))
		fd = open_path("/proc/%d/%s", tid, name + strlen("/proc/self/"));
	if (fd < 0)
		fd = open_path("%s", mapping->path);
	if (fd < 0)
		fd = open_path("/proc/%d/root%s", tid, mapping->path);
	if (suffix)
		*suffix = '\0';
	return fd;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static struct code_file *find_known(const struct code_files *files, const struct stat *identity)
{
	vector_for_each(file, &files->all) {
		if (is_same_file(&(*file)->identity, identity))
			return *file;
	}
	return NULL;
}

static uint64_t next_location(const struct code_files *files)
{
	const struct code_file *last = files->all.count ? *vector_last(&files->all) : NULL;
	uint64_t end = last ? last->location + (last->end - last->start) : FIRST_LOCATION;

	return end + -end % LOCATION_ALIGNMENT;
}

/* Takes over the descriptor. */
static struct code_file *add_file(struct code_files *files, int fd, const struct mapping *mapping)
{
	struct code_file file = {.location = next_location(files)};
	bool is_regular = fstat(fd, &file.identity) == 0 && S_ISREG(file.identity.st_mode);
	struct code_file *known = is_regular ? find_known(files, &file.identity) : NULL;

	if (known || !is_regular) {
		close(fd);
		return known;
	}

	struct error *error = elf_module_create(fd, mapping->path, &file.elf);

	if (error) {
		error_destroy(error);
		return NULL;
	}
	elf_module_check_once_in(file.elf, &files->period);
	elf_module_span(file.elf, &file.start, &file.end);
	file.location += file.start % LOCATION_ALIGNMENT;
	if (mapping->file_start)
		file.load_bias = mapping->file_start - (file.start & -(uint64_t)getpagesize());
	vector_push(&files->all, xmemdup(&file, sizeof(file)));
	return *vector_last(&files->all);
}

struct code_file *code_files_open(struct code_files *files, int tid, uint64_t address,
				  const char *name)
{
	struct mapping mapping = {0};
	int fd = find_mapping(tid, address, &mapping) ? open_mapped(tid, &mapping, name) : -1;

	if (fd < 0) {
		free(mapping.path);
		mapping = (struct mapping){.path = realpath(name, NULL)};
		fd = mapping.path ? open_path("%s", mapping.path) : -1;
	}

	struct code_file *file = fd < 0 ? NULL : add_file(files, fd, &mapping);

	free(mapping.path);
	return file;
}

static int compare_location(const void *key, const void *item)
{
	uint64_t location = *(const uint64_t *)key;
	const struct code_file *file = *(struct code_file *const *)item;

	if (location < file->location)
		return -1;
	return location - file->location >= file->end - file->start;
}

struct code_file *code_files_find(const struct code_files *files, uint64_t location,
				  uint64_t *address)
{
	struct code_file **found =
		files->all.count ? bsearch(&location, files->all.items, files->all.count,
					   vector_item_size(&files->all), compare_location)
				 : NULL;

	if (!found)
		return NULL;
	*address = (*found)->start + (location - (*found)->location);
	return *found;
}

bool code_files_hook_return(const struct code_files *files, uint64_t location)
{
	uint64_t address;
	const struct code_file *file = code_files_find(files, location, &address);

	return file && return_sites_have(&file->returns, address, RETURN_HOOKED);
}

const struct symbol *code_file_function(struct code_file *file, uint64_t address)
{
	const symbol_vector *symbols = elf_module_symbols(file->elf);
	const struct symbol *symbol = symbol_holding(symbols, address);

	return symbol && !symbol->is_data ? &symbols->items[symbol->owner] : NULL;
}

bool code_files_lead_to(const struct code_files *files, uint64_t from, uint64_t to)
{
	uint64_t from_address;
	uint64_t to_address;
	struct code_file *file = code_files_find(files, from, &from_address);

	if (!file || code_files_find(files, to, &to_address) != file)
		return false;

	const struct symbol *symbols = elf_module_symbols(file->elf)->items;
	const struct symbol *caller = code_file_function(file, from_address);
	const struct symbol *callee = code_file_function(file, to_address);

	if (!file->are_calls_sorted)
		direct_calls_sort(&file->untraced_calls);
	file->are_calls_sorted = true;
	return caller && callee &&
	       direct_calls_lead_to(&file->untraced_calls, caller - symbols, callee - symbols);
}

const struct import *code_file_import(struct code_file *file, uint64_t address)
{
	const import_vector *imports = &elf_module_imports(file->elf)->functions;
	const struct import *found = import_with_got_entry(imports, address);

	for (size_t i = 0; !found && i < imports->count; i++)
		found = imports->items[i].stub_address == address ? &imports->items[i] : NULL;
	return found;
}

const char *code_files_provider(const struct code_files *files, const struct import *import)
{
	if (import->library)
		return import->library;
	vector_for_each(file, &files->all) {
		if (elf_module_exports((*file)->elf, import->name))
			return elf_module_path((*file)->elf);
	}
	return "[library]";
}
