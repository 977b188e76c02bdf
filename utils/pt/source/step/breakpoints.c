#include "utils/pt/source/step/breakpoints.h"

#include <fcntl.h>
#include <string.h>

#include "utils/base/strings.h"

#define INT3 0xcc

void breakpoints_write(const struct breakpoints *breakpoints, uint64_t address,
		       const uint8_t *bytes, size_t size)
{
	/* It fails only if the process or its code has just gone. */
	ssize_t ignored = pwrite(breakpoints->memory, bytes, size, (off_t)address);

	(void)ignored;
}

struct breakpoints *breakpoints_create(int32_t pid, uint64_t scratch)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/mem", pid);
	struct breakpoints *breakpoints = xcalloc(1, sizeof(*breakpoints));

	breakpoints->memory = open(path, O_RDWR | O_CLOEXEC);
	breakpoints->scratch = scratch;
	breakpoints->users = 1;
	return breakpoints;
}

static void keep(struct breakpoints *breakpoints, const struct breakpoint *breakpoint)
{
	map_set(&breakpoints->by_address, breakpoint->address, breakpoints->all.count);
	vector_push(&breakpoints->all, *breakpoint);
}

static void arm(const struct breakpoints *breakpoints, const struct breakpoint *breakpoint)
{
	breakpoints_write(breakpoints, breakpoint->address, &(uint8_t){INT3}, 1);
}

struct breakpoints *breakpoints_fork(const struct breakpoints *parent, int32_t pid)
{
	struct breakpoints *child = breakpoints_create(pid, parent->scratch);

	vector_for_each(breakpoint, &parent->all) {
		keep(child, breakpoint);
		arm(child, breakpoint);
	}
	return child;
}

void breakpoints_release(struct breakpoints *breakpoints)
{
	if (--breakpoints->users)
		return;
	close_at_exit(&breakpoints->memory);
	vector_deinit(&breakpoints->all);
	map_deinit(&breakpoints->by_address);
	free(breakpoints);
}

struct breakpoint *breakpoints_find(const struct breakpoints *breakpoints, uint64_t address)
{
	const uint64_t *index = map_find(&breakpoints->by_address, address);

	return index ? &breakpoints->all.items[*index] : NULL;
}

/* False if the program has a trap of its own there. */
static bool read_original(const struct breakpoints *breakpoints, uint64_t address, uint8_t *byte)
{
	return pread(breakpoints->memory, byte, 1, (off_t)address) == 1 && *byte != INT3;
}

static bool is_spared(const struct breakpoints *breakpoints, uint64_t address)
{
	return address - breakpoints->spared_start < breakpoints->spared_size;
}

void breakpoints_spare(struct breakpoints *breakpoints, uint64_t start, uint64_t size)
{
	breakpoints->spared_start = start;
	breakpoints->spared_size = size;
}

static void drop_unwanted(struct breakpoints *breakpoints, const process_maps *maps)
{
	size_t count = breakpoints->all.count;

	map_deinit(&breakpoints->by_address);
	breakpoints->all.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct breakpoint old = breakpoints->all.items[i];
		const struct process_mapping *mapping = process_maps_find(maps, old.address);

		/* The path gains a suffix if the file is deleted. */
		if (!mapping || !starts_with(mapping->path, old.file->path))
			continue;
		if (is_spared(breakpoints, old.address))
			breakpoints_write(breakpoints, old.address, &old.original, 1);
		else
			keep(breakpoints, &old);
	}
}

static void add_in_mapping(struct breakpoints *breakpoints, const struct target_file *file,
			   const struct process_mapping *mapping)
{
	vector_for_each(target, &file->targets) {
		uint64_t distance = target->file_offset - mapping->file_offset;
		struct breakpoint added = {mapping->start + distance, target->role, .file = file};

		if (distance >= mapping->end - mapping->start ||
		    is_spared(breakpoints, added.address) ||
		    breakpoints_find(breakpoints, added.address) ||
		    !read_original(breakpoints, added.address, &added.original))
			continue;
		keep(breakpoints, &added);
		arm(breakpoints, &added);
	}
}

void breakpoints_update(struct breakpoints *breakpoints, struct targets *targets,
			const process_maps *maps)
{
	drop_unwanted(breakpoints, maps);
	vector_for_each(mapping, maps)
		if (mapping->is_executable && mapping->path[0] == '/')
			add_in_mapping(breakpoints, targets_in(targets, mapping->path), mapping);
}

void breakpoints_withdraw(struct breakpoints *breakpoints)
{
	vector_for_each(breakpoint, &breakpoints->all)
		breakpoints_write(breakpoints, breakpoint->address, &breakpoint->original, 1);
}

size_t breakpoints_read(const struct breakpoints *breakpoints, uint64_t address, uint8_t *bytes,
			size_t size)
{
	ssize_t count = pread(breakpoints->memory, bytes, size, (off_t)address);

	for (ssize_t i = 0; i < count; i++) {
		const struct breakpoint *found =
			bytes[i] == INT3 ? breakpoints_find(breakpoints, address + i) : NULL;

		if (found)
			bytes[i] = found->original;
	}
	return MAX(count, 0);
}
