#include "utils/pt/source/code_watch.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include "utils/pt/instruction.h"
#include "utils/pt/perf/writer.h"

static uint8_t *copy_of(const struct code_watch *watch, uint64_t page)
{
	const uint64_t *copy = map_find(&watch->pages, page);

	return copy ? (uint8_t *)(uintptr_t)*copy : NULL;
}

void code_watch_deinit(struct code_watch *watch)
{
	map_for_each(page, &watch->pages)
		free((void *)(uintptr_t)page->value);
	map_deinit(&watch->pages);
	process_maps_deinit(&watch->announced);
}

bool code_watch_knows(const struct code_watch *watch, uint64_t address, const uint8_t *bytes,
		      size_t size)
{
	while (size) {
		const uint8_t *copy = copy_of(watch, page_of(address));
		size_t start = address % CODE_PAGE_SIZE;
		size_t part = MIN(size, CODE_PAGE_SIZE - start);

		if (!copy || memcmp(copy + start, bytes, part) != 0)
			return false;
		address += part;
		bytes += part;
		size -= part;
	}
	return true;
}

static bool names_lasting_code(const char *path)
{
	return !strcmp(path, VDSO_PATH) || (path[0] == '/' && access(path, R_OK) == 0);
}

/* The kernel merges mappings, and announcing a page again would take its patches back. */
static void trim_to_new_part(const struct code_watch *watch, uint64_t page,
			     struct process_mapping *mapping)
{
	vector_for_each(known, &watch->announced) {
		if (known->end <= page && known->end > mapping->start) {
			mapping->file_offset += known->end - mapping->start;
			mapping->start = known->end;
		}
		if (known->start > page)
			mapping->end = MIN(mapping->end, known->start);
	}
}

static const struct process_mapping *announce(struct code_watch *watch,
					      const struct perf_origin *origin, uint64_t page,
					      struct text *records)
{
	struct process_mapping mapping = {.start = page, .end = page + CODE_PAGE_SIZE, .path = ""};
	AUTO_MAPS process_maps maps;

	process_maps_init(&maps, origin->tid);

	const struct process_mapping *found = process_maps_find(&maps, page + watch->host_bias);

	if (found) {
		mapping = *found;
		mapping.start -= watch->host_bias;
		mapping.end -= watch->host_bias;
		trim_to_new_part(watch, page, &mapping);
	}
	mapping.path = xstrdup(names_lasting_code(mapping.path) ? mapping.path : ANONYMOUS_PATH);
	perf_put_mapping(records, origin, mapping.start, mapping.end, mapping.file_offset,
			 mapping.path);
	vector_push(&watch->announced, mapping);
	return vector_last(&watch->announced);
}

/* What the decoder finds in a page that has no patches. False if it finds nothing. */
static bool read_original(const struct process_mapping *mapping, uint64_t page,
			  const uint8_t *actual, uint8_t *copy)
{
	if (!strcmp(mapping->path, ANONYMOUS_PATH))
		return false;
	if (!strcmp(mapping->path, VDSO_PATH)) {
		memcpy(copy, actual, CODE_PAGE_SIZE);
		return true;
	}

	AUTO_CLOSE int fd = open(mapping->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return fd >= 0 && pread(fd, copy, CODE_PAGE_SIZE,
				(off_t)(mapping->file_offset + page - mapping->start)) > 0;
}

static void learn_page(struct code_watch *watch, const struct perf_origin *origin, uint64_t page,
		       struct text *records)
{
	uint8_t actual[CODE_PAGE_SIZE];
	uint8_t *copy = copy_of(watch, page);
	bool has_original = true;
	size_t first = 0;
	size_t end = CODE_PAGE_SIZE;

	if (!watch->read_page(watch->context, page, actual))
		return;
	if (!copy) {
		const struct process_mapping *mapping = process_maps_find(&watch->announced, page);

		copy = xcalloc(1, CODE_PAGE_SIZE);
		map_set(&watch->pages, page, (uintptr_t)copy);
		mapping = mapping ?: announce(watch, origin, page, records);
		has_original = read_original(mapping, page, actual, copy);
	}
	while (has_original && first < end && copy[first] == actual[first])
		first++;
	while (has_original && first < end && copy[end - 1] == actual[end - 1])
		end--;
	if (first < end)
		perf_put_code(records, origin, page + first, actual + first, end - first);
	memcpy(copy, actual, CODE_PAGE_SIZE);
}

void code_watch_learn(struct code_watch *watch, const struct perf_origin *origin, uint64_t address,
		      size_t size, struct text *records)
{
	for (uint64_t page = page_of(address); page < address + size; page += CODE_PAGE_SIZE)
		learn_page(watch, origin, page, records);
}

static void drop_copies(struct code_watch *watch, uint64_t start, uint64_t end)
{
	for (uint64_t page = start; page < end; page += CODE_PAGE_SIZE) {
		free(copy_of(watch, page));
		map_remove(&watch->pages, page);
	}
}

static void keep_part(process_maps *kept, const struct process_mapping *mapping, uint64_t start,
		      uint64_t end)
{
	if (start >= end)
		return;
	*vector_add(kept) = (struct process_mapping){
		.start = start,
		.end = end,
		.file_offset = mapping->file_offset + start - mapping->start,
		.path = xstrdup(mapping->path),
	};
}

static void forget(struct code_watch *watch, uint64_t start, uint64_t size)
{
	uint64_t end = page_of(start + size + CODE_PAGE_SIZE - 1);
	process_maps kept = {0};

	vector_for_each(mapping, &watch->announced) {
		drop_copies(watch, MAX(start, mapping->start), MIN(end, mapping->end));
		keep_part(&kept, mapping, mapping->start, MIN(start, mapping->end));
		keep_part(&kept, mapping, MAX(end, mapping->start), mapping->end);
	}
	process_maps_deinit(&watch->announced);
	watch->announced = kept;
}

static bool is_still_mapped(const struct process_mapping *known, const process_maps *maps)
{
	const struct process_mapping *now = process_maps_find(maps, known->start);

	return now && (!strcmp(known->path, ANONYMOUS_PATH) || !strcmp(known->path, now->path));
}

void code_watch_compare(struct code_watch *watch, const process_maps *maps)
{
	VECTOR(struct process_mapping) gone = {0};

	vector_for_each(known, &watch->announced)
		if (!is_still_mapped(known, maps))
			vector_push(&gone, *known);
	vector_for_each(mapping, &gone)
		forget(watch, mapping->start, mapping->end - mapping->start);
	vector_deinit(&gone);
}

void code_watch_system_call(struct code_watch *watch, int64_t number, const uint64_t arguments[2],
			    uint64_t result)
{
	if (number == SYS_mmap)
		forget(watch, result, arguments[1]);
	else if (number == SYS_munmap || (number == SYS_mremap && result != arguments[0]))
		forget(watch, arguments[0], arguments[1]);
}
