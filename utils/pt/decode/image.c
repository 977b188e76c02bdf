#include "utils/pt/decode/image.h"

#include <inttypes.h>

#include "utils/base/strings.h"
#include "utils/pt/instruction.h"

static bool is_anonymous(const char *path)
{
	static const char *const starts[] = {ANONYMOUS_PATH, "[anon", "[heap]", "[stack",
					     "/dev/zero"};

	return starts_with_any(path, starts);
}

void image_set_init(struct image_set *set, const struct recording *recording,
		    const struct image_search *search)
{
	*set = (struct image_set){.search = *search};
	vector_for_each(file, &recording->files) {
		struct code_image image = {.file = file, .name = basename(file->path), .fd = -1};

		image.is_anonymous = is_anonymous(file->path);
		image.is_hooks = !strcmp(image.name, "libmcount.so");
		if (image.is_anonymous)
			image.name = "[anon]";
		vector_push(&set->images, image);
	}
	vector_for_each(thread, &recording->threads) {
		uint32_t program = recording_program(recording, thread);

		if (program < set->images.count)
			set->images.items[program].is_program = true;
	}
}

static void image_deinit(struct code_image *image)
{
	map_for_each(entry, &image->pages)
		free((void *)(uintptr_t)entry->value);
	map_for_each(entry, &image->functions) {
		struct code_function *function = (void *)(uintptr_t)entry->value;

		free(function->symbol);
		free(function);
	}
	vector_for_each(part, &image->parts)
		free(part->symbol);
	map_deinit(&image->pages);
	map_deinit(&image->functions);
	vector_deinit(&image->parts);
	vector_deinit(&image->segments);
	vector_deinit(&image->stubs);
	vector_deinit(&image->try_ranges);
	vector_deinit(&image->lines);
	string_vector_deinit(&image->source_files);
	elf_module_destroy(image->module);
	close_at_exit(&image->fd);
	free(image->problem);
	free(image->build_id);
	free(image->found_path);
}

void image_set_deinit(struct image_set *set)
{
	vector_for_each(image, &set->images)
		image_deinit(image);
	vector_deinit(&set->images);
}

struct code_image *image_set_open(struct image_set *set, uint32_t file)
{
	struct code_image *image = &set->images.items[file];

	if (!image->was_opened && !image->is_anonymous)
		image_open_file(image, &set->search);
	image->was_opened = true;
	return image;
}

const struct code_part *image_part_from(const struct code_image *image, uint64_t address)
{
	const struct code_part *parts = image->parts.items;
	size_t first =
		FIRST_WHERE(i, 0, image->parts.count, parts[i].address + parts[i].size > address);

	return first < image->parts.count ? &parts[first] : NULL;
}

const struct code_part *image_part_at(const struct code_image *image, uint64_t address)
{
	const struct code_part *part = image_part_from(image, address);

	return part && part->address <= address ? part : NULL;
}

static enum function_role role_of(const char *symbol)
{
	const char *name = symbol + strspn(symbol, "_");

	if (!strcmp(name, "setjmp") || !strcmp(name, "sigsetjmp"))
		return FUNCTION_SETJMP;
	if (!strcmp(name, "Fork") || !strcmp(name, "fork") || !strcmp(name, "vfork") ||
	    !strcmp(name, "libc_fork"))
		return FUNCTION_FORK;
	return FUNCTION_PLAIN;
}

struct code_function *image_set_function(struct image_set *set, struct code_image *image,
					 uint64_t address)
{
	const struct code_part *part = image_part_at(image, address);

	if (part) {
		part = image_part_at(image, part->owner) ?: part;
		address = part->address;
	}

	const uint64_t *known = map_find(&image->functions, address);

	if (known)
		return (void *)(uintptr_t)*known;

	struct code_function *function = xcalloc(1, sizeof(*function));

	function->image = image;
	function->address = address;
	function->size = part ? part->size : 0;
	function->number = set->function_count++;
	function->has_symbol = part && part->symbol;
	function->symbol = function->has_symbol ? xstrdup(part->symbol)
						: xasprintf("%s+0x%" PRIx64, image->name, address);
	function->role = role_of(function->symbol);
	if (image->module && image->has_own_dwarf && part)
		elf_module_locate(image->module, address, &function->source);
	map_set(&image->functions, address, (uintptr_t)function);
	return function;
}

static int compare_try_range(const void *address, const void *item)
{
	const struct try_range *range = item;

	return *(const uint64_t *)address < range->start ? -1
							 : *(const uint64_t *)address >= range->end;
}

uint64_t image_landing_pad(struct code_image *image, uint64_t address)
{
	if (image->module && !image->has_try_ranges)
		elf_module_try_ranges(image->module, &image->try_ranges);
	image->has_try_ranges = true;
	if (!image->try_ranges.count)
		return 0;

	const struct try_range *range =
		bsearch(&address, image->try_ranges.items, image->try_ranges.count, sizeof(*range),
			compare_try_range);

	return range ? range->landing_pad : 0;
}

const uint8_t *image_page(struct code_image *image, uint64_t file_offset)
{
	const uint64_t *known = map_find(&image->pages, file_offset);

	if (known)
		return (const uint8_t *)(uintptr_t)*known;
	if (image->fd < 0)
		return NULL;

	AUTO_FREE uint8_t *page = xcalloc(1, CODE_PAGE_SIZE);

	if (pread(image->fd, page, CODE_PAGE_SIZE, (off_t)file_offset) <= 0)
		return NULL;
	map_set(&image->pages, file_offset, (uintptr_t)page);
	return TAKE(page);
}

uint64_t image_address(const struct code_image *image, uint64_t file_offset)
{
	vector_for_each(segment, &image->segments)
		if (file_offset - segment->file_offset < segment->size)
			return file_offset - segment->file_offset + segment->address;
	return file_offset;
}

uint64_t image_file_offset(const struct code_image *image, uint64_t address)
{
	vector_for_each(segment, &image->segments)
		if (address - segment->address < segment->size)
			return address - segment->address + segment->file_offset;
	return address;
}

size_t image_read(struct code_image *image, uint64_t address, size_t size, uint8_t *out)
{
	uint64_t offset = image_file_offset(image, address);
	size_t done = 0;

	while (done < size) {
		const uint8_t *page = image_page(image, page_of(offset + done));
		size_t start = (offset + done) % CODE_PAGE_SIZE;
		size_t part = MIN(size - done, CODE_PAGE_SIZE - start);

		if (!page)
			break;
		memcpy(out + done, page + start, part);
		done += part;
	}
	return done;
}
