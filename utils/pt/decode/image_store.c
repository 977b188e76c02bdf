/* A trace's copy of the code that ran: one zstd frame, laid out as doc/pt.md says. */
#include <sys/stat.h>
#include <zstd.h>

#include "utils/base/output.h"
#include "utils/pt/decode/image.h"
#include "utils/pt/instruction.h"

#define STORE_VERSION 1
#define STORE_MAX_SIZE (UINT64_C(1) << 32)

static void read_whole(struct code_image *image, const struct code_part *part)
{
	uint64_t start = image_file_offset(image, part->address);

	for (uint64_t page = page_of(start); page < start + part->size; page += CODE_PAGE_SIZE)
		image_page(image, page);
}

static void put_parts(struct text *out, struct code_image *image)
{
	vector_for_each(part, &image->parts) {
		if (!part->size || !map_find(&image->functions, part->owner))
			continue;
		read_whole(image, part);
		put_varint(out, part->size);
		put_varint(out, part->address);
		put_varint(out, part->owner);
		put_string(out, part->symbol);
	}
	put_varint(out, 0);
}

static bool has_run(const struct code_image *image, uint64_t address)
{
	const struct code_part *part = image_part_from(image, address);

	return part && map_find(&image->functions, part->owner);
}

static void put_try_ranges(struct text *out, const struct code_image *image)
{
	vector_for_each(range, &image->try_ranges) {
		if (!has_run(image, range->start))
			continue;
		put_varint(out, range->end - range->start);
		put_varint(out, range->start);
		put_varint(out, range->landing_pad);
	}
	put_varint(out, 0);
}

static void put_lines(struct text *out, const struct code_image *image)
{
	struct source_line last = {0};
	line_vector lines = {0};

	vector_for_each(part, &image->parts)
		if (image->module && image->has_own_dwarf &&
		    map_find(&image->functions, part->owner))
			elf_module_lines(image->module, part->address, part->size, &lines);
	put_varint(out, lines.count);
	vector_for_each(line, &lines) {
		put_varint(out, line->address - last.address);
		put_varint(out, line->source.line);
		put_string(out, line->source.file == last.source.file ? "" : line->source.file);
		last = *line;
	}
	vector_deinit(&lines);
}

static void put_image(struct text *out, struct code_image *image)
{
	put_string(out, image->problem);
	put_string(out, image->build_id);
	put_string(out, image->found_path);
	put_varint(out, image->segments.count);
	vector_for_each(segment, &image->segments) {
		put_varint(out, segment->file_offset);
		put_varint(out, segment->address);
		put_varint(out, segment->size);
	}
	put_varint(out, image->stubs.count);
	vector_for_each(range, &image->stubs) {
		put_varint(out, range->start);
		put_varint(out, range->end);
	}
	put_parts(out, image);
	put_try_ranges(out, image);
	put_lines(out, image);
	put_varint(out, image->pages.count);
	map_for_each(page, &image->pages) {
		put_varint(out, page->key);
		text_append(out, (const void *)(uintptr_t)page->value, CODE_PAGE_SIZE);
	}
}

struct error *image_set_save(struct image_set *set, int fd)
{
	AUTO_TEXT struct text plain = {0};

	put_varint(&plain, STORE_VERSION);
	put_varint(&plain, set->images.count);
	vector_for_each(image, &set->images)
		put_image(&plain, image);

	size_t capacity = ZSTD_compressBound(plain.length);
	AUTO_FREE void *packed = xreallocarray(NULL, capacity, 1);
	ZSTD_CCtx *compressor = ZSTD_createCCtx();

	ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, 1);
	ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);

	size_t size = ZSTD_compress2(compressor, packed, capacity, plain.data, plain.length);

	ZSTD_freeCCtx(compressor);
	if (ZSTD_isError(size) || !write_all(fd, packed, size))
		return error_from_errno("cannot save the code that ran");
	return NULL;
}

static char *take_optional_string(struct bytes *in)
{
	AUTO_FREE char *string = bytes_string(in);

	return *string ? TAKE(string) : NULL;
}

static void take_layout(struct bytes *in, struct code_image *image)
{
	for (uint64_t left = bytes_varint(in); left && !in->failed; left--) {
		struct code_segment *segment = vector_add(&image->segments);

		segment->file_offset = bytes_varint(in);
		segment->address = bytes_varint(in);
		segment->size = bytes_varint(in);
	}
	for (uint64_t left = bytes_varint(in); left && !in->failed; left--) {
		struct address_range *range = vector_add(&image->stubs);

		range->start = bytes_varint(in);
		range->end = bytes_varint(in);
	}
	for (uint64_t size; (size = bytes_varint(in));) {
		struct code_part *part = vector_add(&image->parts);

		part->size = size;
		part->address = bytes_varint(in);
		part->owner = bytes_varint(in);
		part->symbol = take_optional_string(in);
	}
}

static void take_try_ranges(struct bytes *in, struct code_image *image)
{
	for (uint64_t size; (size = bytes_varint(in));) {
		struct try_range *range = vector_add(&image->try_ranges);

		range->start = bytes_varint(in);
		range->end = range->start + size;
		range->landing_pad = bytes_varint(in);
	}
}

static void take_lines(struct bytes *in, struct code_image *image)
{
	struct source_line line = {.source.file = ""};

	for (uint64_t left = bytes_varint(in); left && !in->failed; left--) {
		line.address += bytes_varint(in);
		line.source.line = bytes_varint(in);

		char *file = take_optional_string(in);

		if (file) {
			vector_push(&image->source_files, file);
			line.source.file = file;
		}
		vector_push(&image->lines, line);
	}
}

static void take_image(struct bytes *in, struct code_image *image)
{
	image->was_opened = true;
	image->problem = take_optional_string(in);
	image->build_id = take_optional_string(in);
	image->found_path = take_optional_string(in);
	take_layout(in, image);
	take_try_ranges(in, image);
	take_lines(in, image);
	for (uint64_t left = bytes_varint(in); left && !in->failed; left--) {
		uint64_t offset = bytes_varint(in);
		const uint8_t *page = bytes_take(in, CODE_PAGE_SIZE);

		if (page && !map_find(&image->pages, offset))
			map_set(&image->pages, offset, (uintptr_t)xmemdup(page, CODE_PAGE_SIZE));
	}
}

static bool unpack(int fd, struct text *plain)
{
	struct stat status;

	if (fstat(fd, &status) != 0 || (uint64_t)status.st_size > STORE_MAX_SIZE)
		return false;

	AUTO_FREE void *packed = xcalloc(status.st_size + 1, 1);
	ssize_t packed_size = pread(fd, packed, status.st_size, 0);
	unsigned long long size = ZSTD_getFrameContentSize(packed, MAX(packed_size, 0));

	if (size > STORE_MAX_SIZE)
		return false;
	plain->length = ZSTD_decompress(text_reserve(plain, size), size, packed, packed_size);
	return plain->length == size;
}

struct error *image_set_load(struct image_set *set, int fd)
{
	AUTO_TEXT struct text plain = {0};
	struct bytes in = {0};

	if (unpack(fd, &plain))
		in = bytes_of(plain.data, plain.length);
	if (bytes_varint(&in) > STORE_VERSION)
		return error_create(ERROR_UNSUPPORTED, "its copy of the code needs a newer ftr");
	in.failed |= bytes_varint(&in) != set->images.count;
	vector_for_each(image, &set->images)
		take_image(&in, image);
	if (in.failed)
		return error_create(ERROR_CORRUPT, "its copy of the code that ran is damaged");
	return NULL;
}
