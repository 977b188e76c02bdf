#include "utils/pt/views/perf_export.h"

#include <limits.h>

#define PATH_ALIGNMENT 64

/* In a pipe these stand among the records, and in a file before and behind them. */
static bool stays_a_record(uint32_t type)
{
	return type != TOOL_RECORD_ATTRIBUTE && type != TOOL_RECORD_FEATURE &&
	       type != TOOL_RECORD_BUILD_ID && type != TOOL_RECORD_TRACING_DATA &&
	       type < TOOL_RECORD_CODE;
}

/* Through the descriptor, as pages of the mapping would add up to the size of the file. */
static struct error *copy_bytes(const struct recording *recording, struct bytes bytes,
				struct output *output)
{
	off_t offset = bytes.next - recording->file.whole.next;

	while (bytes.left && output_pump(output)) {
		size_t size = MIN(bytes.left, OUTPUT_BLOCK_SIZE);

		if (pread(recording->fd, text_reserve(&output->text, size), size, offset) !=
		    (ssize_t)size)
			return error_from_errno("cannot read the trace's packets");
		output->text.length += size;
		offset += (off_t)size;
		bytes.left -= size;
	}
	return NULL;
}

static uint64_t records_size(struct bytes records)
{
	uint64_t size = 0;

	for (struct perf_record record; perf_next_record(&records, &record);)
		size += stays_a_record(record.header.type) ? record.whole.left : 0;
	return size;
}

static void put_build_id(struct text *out, const char *path, const char *digits)
{
	struct build_id_record id = {.pid = -1, .size = MIN(strlen(digits) / 2, sizeof(id.bytes))};
	size_t path_size = (strlen(path) / PATH_ALIGNMENT + 1) * PATH_ALIGNMENT;
	struct perf_event_header header = {
		.misc = PERF_RECORD_MISC_USER | MISC_BUILD_ID_SIZE,
		.size = sizeof(header) + sizeof(id) + path_size,
	};

	for (size_t i = 0; i < id.size; i++)
		id.bytes[i] = strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
	text_append(out, &header, sizeof(header));
	text_append(out, &id, sizeof(id));
	text_puts(out, path);
	text_repeat(out, 0, path_size - strlen(path));
}

/* With them, neither perf nor ftr takes a rebuilt program for the one that ran. */
static void put_build_ids(struct text *out, const struct image_set *images)
{
	vector_for_each(image, &images->images) {
		const char *digits = image->file->build_id ?: image->build_id;
		const char *path = image->file->path;

		if (digits && *digits && path[0] == '/' && strlen(path) < PATH_MAX)
			put_build_id(out, path, digits);
	}
}

static void put_sources(struct text *out, const struct perf_file *file, uint64_t ids_offset)
{
	vector_for_each(source, &file->sources) {
		struct perf_event_attr attribute = source->attribute;
		struct perf_section ids = {ids_offset, source->ids.left};

		attribute.size = PERF_ATTR_SIZE_VER5;
		text_append(out, &attribute, attribute.size);
		text_append(out, &ids, sizeof(ids));
		ids_offset += ids.size;
	}
	vector_for_each(source, &file->sources)
		text_append(out, source->ids.next, source->ids.left);
}

/* The table of the sections, then the sections. */
static void put_features(struct text *out, const struct bytes *features, uint64_t table_offset)
{
	struct perf_section section = {.offset = table_offset};

	for (size_t i = 0; i < FEATURES_KNOWN; i++)
		section.offset += features[i].left ? sizeof(section) : 0;
	for (size_t i = 0; i < FEATURES_KNOWN; i++) {
		section.size = features[i].left;
		if (section.size)
			text_append(out, &section, sizeof(section));
		section.offset += section.size;
	}
	for (size_t i = 0; i < FEATURES_KNOWN; i++)
		text_append(out, features[i].next, features[i].left);
}

static struct error *convert_pipe(const struct pt_decoder *decoder, struct output *output)
{
	const struct perf_file *file = &decoder->recording.file;
	struct perf_file_header header = {
		.size = sizeof(header),
		.attribute_size = PERF_ATTR_SIZE_VER5 + sizeof(struct perf_section),
	};
	struct bytes features[FEATURES_KNOWN];
	struct bytes records = file->records;
	AUTO_TEXT struct text build_ids = {0};
	AUTO_TEXT struct text sources = {0};

	memcpy(features, file->features, sizeof(features));
	put_build_ids(&build_ids, &decoder->images);
	features[FEATURE_BUILD_ID] = bytes_of(build_ids.data, build_ids.length);
	for (size_t i = 0; i < FEATURES_KNOWN; i++)
		header.features[0] |= (uint64_t)(features[i].left != 0) << i;
	memcpy(header.magic, PERF_MAGIC, PERF_MAGIC_SIZE);
	header.attributes =
		(struct perf_section){sizeof(header), file->sources.count * header.attribute_size};
	put_sources(&sources, file, sizeof(header) + header.attributes.size);
	header.data = (struct perf_section){sizeof(header) + sources.length, records_size(records)};

	text_append(&output->text, &header, sizeof(header));
	text_append(&output->text, sources.data, sources.length);
	for (struct perf_record record; perf_next_record(&records, &record);)
		if (stays_a_record(record.header.type))
			TRY(copy_bytes(&decoder->recording, record.whole, output));
	put_features(&output->text, features, header.data.offset + header.data.size);
	return NULL;
}

struct error *perf_export(const struct pt_request *request, struct output *output)
{
	AUTO_DECODER struct pt_decoder decoder = {0};

	if (request->filter->texts.count)
		return error_create(ERROR_USAGE,
				    "%s writes all of the packets; leave the filters out",
				    request->user);
	TRY(pt_decoder_init_from_trace(&decoder, request->reader, request->user));
	if (decoder.recording.file.is_pipe)
		return convert_pipe(&decoder, output);
	return copy_bytes(&decoder.recording, decoder.recording.file.whole, output);
}
