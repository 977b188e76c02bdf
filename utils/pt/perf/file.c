#include "utils/pt/perf/file.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "utils/pt/perf/writer.h"

#define SWAPPED_MAGIC "2ELIFREP"

static struct error *cut_short(const struct perf_file *file)
{
	return error_create(ERROR_CORRUPT,
			    "it is cut short at %zu bytes; copy it again, or record it anew",
			    file->whole.left);
}

static struct error *damaged(const struct perf_file *file, const uint8_t *place)
{
	return error_create(ERROR_CORRUPT, "it is damaged at byte %td; record it anew",
			    place - file->whole.next);
}

static struct bytes take_part(struct bytes *bytes, uint64_t size)
{
	const uint8_t *start = bytes_take(bytes, size);

	return bytes->failed ? (struct bytes){.failed = true} : bytes_of(start, size);
}

static struct bytes section_of(const struct perf_file *file, struct perf_section section)
{
	struct bytes rest = file->whole;

	bytes_take(&rest, section.offset);
	return take_part(&rest, section.size);
}

static struct bytes take_section(const struct perf_file *file, struct bytes *bytes)
{
	struct perf_section section;

	bytes_read(bytes, &section, sizeof(section));
	return bytes->failed ? *bytes : section_of(file, section);
}

char *perf_string(struct bytes bytes)
{
	return bytes.left ? xstrndup((const char *)bytes.next, bytes.left) : xstrdup("");
}

char *perf_counted_string(struct bytes *bytes)
{
	return perf_string(take_part(bytes, bytes_fixed(bytes, sizeof(uint32_t))));
}

static uint64_t attached_size(const struct perf_record *record)
{
	struct bytes body = record->body;

	if (record->header.type == TOOL_RECORD_AUXTRACE)
		return bytes_fixed(&body, sizeof(uint64_t));
	if (record->header.type == TOOL_RECORD_TRACING_DATA)
		return perf_padded(bytes_fixed(&body, sizeof(uint32_t)));
	return 0;
}

bool perf_next_record(struct bytes *records, struct perf_record *record)
{
	const uint8_t *start = records->next;

	if (!records->left)
		return false;
	bytes_read(records, &record->header, sizeof(record->header));
	record->body = take_part(records, record->header.size - sizeof(record->header));
	record->attached = take_part(records, attached_size(record));
	record->whole = bytes_of(start, records->next - start);
	return !records->failed;
}

static void add_source(struct perf_file *file, struct bytes attribute, struct bytes ids)
{
	struct perf_source source = {.ids = ids};

	bytes_read(&attribute, &source.attribute, MIN(attribute.left, sizeof(source.attribute)));
	while (ids.left >= sizeof(uint64_t))
		map_set(&file->source_by_id, bytes_fixed(&ids, sizeof(uint64_t)),
			file->sources.count);
	vector_push(&file->sources, source);
}

static void add_piped_source(struct perf_file *file, struct bytes body)
{
	struct bytes start = body;

	bytes_take(&start, offsetof(struct perf_event_attr, size));

	struct bytes attribute = take_part(&body, bytes_fixed(&start, sizeof(uint32_t)));

	add_source(file, attribute, body);
}

static void add_piped_feature(struct perf_file *file, struct bytes body)
{
	uint64_t feature = bytes_fixed(&body, sizeof(uint64_t));

	if (feature < FEATURES_KNOWN)
		file->features[feature] = body;
}

static struct error *read_sources(struct perf_file *file, const struct perf_file_header *header)
{
	struct bytes entries = section_of(file, header->attributes);
	uint64_t id_bytes = 0;

	if (entries.failed)
		return cut_short(file);
	if (header->attribute_size < PERF_ATTR_SIZE_VER0 + sizeof(struct perf_section))
		return damaged(file, file->whole.next);
	while (entries.left) {
		struct bytes attribute =
			take_part(&entries, header->attribute_size - sizeof(struct perf_section));
		struct bytes ids = take_section(file, &entries);

		id_bytes += ids.left;
		if (ids.failed || id_bytes > file->whole.left)
			return damaged(file, entries.next);
		add_source(file, attribute, ids);
	}
	return NULL;
}

static struct error *read_features(struct perf_file *file, const struct perf_file_header *header)
{
	struct bytes table = file->whole;

	bytes_take(&table, header->data.offset + header->data.size);
	for (size_t feature = 0; feature < sizeof(header->features) * 8; feature++) {
		if (!(header->features[feature / 64] >> feature % 64 & 1))
			continue;

		struct bytes section = take_section(file, &table);

		if (section.failed)
			return cut_short(file);
		if (feature < FEATURES_KNOWN)
			file->features[feature] = section;
	}
	return NULL;
}

static struct error *read_header(struct perf_file *file)
{
	struct bytes bytes = file->whole;
	struct perf_file_header header = {0};

	bytes_read(&bytes, &header, MIN(bytes.left, sizeof(header)));
	if (!memcmp(header.magic, SWAPPED_MAGIC, PERF_MAGIC_SIZE))
		return error_create(ERROR_UNSUPPORTED,
				    "it is from a big-endian machine, which has no Intel PT");
	if (memcmp(header.magic, PERF_MAGIC, PERF_MAGIC_SIZE) != 0)
		return error_create(ERROR_CORRUPT, "it is not a perf.data file; make one with "
						   "perf record -e intel_pt//u");
	file->is_pipe = header.size == PERF_PIPE_HEADER_SIZE;
	if (file->whole.left < (file->is_pipe ? PERF_PIPE_HEADER_SIZE : sizeof(header)))
		return cut_short(file);
	if (file->is_pipe) {
		file->records = file->whole;
		bytes_take(&file->records, PERF_PIPE_HEADER_SIZE);
		return NULL;
	}
	if (!header.data.size)
		return error_create(ERROR_CORRUPT, "perf record did not finish it; record it anew");
	file->records = section_of(file, header.data);
	if (file->records.failed)
		return cut_short(file);
	TRY(read_sources(file, &header));
	return read_features(file, &header);
}

static struct error *check_records(struct perf_file *file)
{
	struct bytes records = file->records;
	struct perf_record record = {0};

	while (perf_next_record(&records, &record)) {
		uint32_t type = record.header.type;

		if (type == TOOL_RECORD_COMPRESSED || type == TOOL_RECORD_COMPRESSED2)
			return error_create(ERROR_UNSUPPORTED,
					    "its records are compressed; record it without -z");
		if (type == TOOL_RECORD_ATTRIBUTE)
			add_piped_source(file, record.body);
		if (type == TOOL_RECORD_FEATURE)
			add_piped_feature(file, record.body);
	}
	if (records.failed && file->is_pipe && (record.header.size || !record.whole.left))
		return cut_short(file);
	if (records.failed)
		return damaged(file, record.whole.next);
	if (!file->sources.count)
		return file->is_pipe ? cut_short(file) : damaged(file, file->whole.next);
	return NULL;
}

static void name_sources(struct perf_file *file)
{
	struct bytes list = file->features[FEATURE_EVENT_NAMES];
	uint64_t count = bytes_fixed(&list, sizeof(uint32_t));
	uint64_t attribute_size = bytes_fixed(&list, sizeof(uint32_t));

	for (uint64_t i = 0; i < count && !list.failed; i++) {
		bytes_take(&list, attribute_size);

		uint64_t id_count = bytes_fixed(&list, sizeof(uint32_t));
		AUTO_FREE char *name = perf_counted_string(&list);
		struct bytes ids = take_part(&list, id_count * sizeof(uint64_t));
		const uint64_t *index =
			map_find(&file->source_by_id, bytes_fixed(&ids, sizeof(uint64_t)));

		if (index && !file->sources.items[*index].name)
			file->sources.items[*index].name = TAKE(name);
	}
}

void perf_source_describe(const struct perf_source *source, struct text *out)
{
	static const char *const hardware[] = {"cycles",       "instructions", "cache-references",
					       "cache-misses", "branches",     "branch-misses"};
	const struct perf_event_attr *attribute = &source->attribute;

	text_puts(out, "perf:");
	if (source->name)
		text_puts(out, source->name);
	else if (attribute->type == PERF_TYPE_HARDWARE && attribute->config < ARRAY_SIZE(hardware))
		text_puts(out, hardware[attribute->config]);
	else
		text_printf(out, "event-%u-0x%llx", attribute->type, attribute->config);
}

struct error *perf_file_init(struct perf_file *file, int fd)
{
	struct stat status;

	*file = (struct perf_file){0};
	if (fstat(fd, &status) != 0)
		return error_from_errno("cannot read it");
	if (!status.st_size)
		return error_create(ERROR_CORRUPT, "it is empty, and so not a perf.data file");

	void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		return error_from_errno("cannot map it");
	file->whole = bytes_of(data, status.st_size);

	struct error *error = read_header(file) ?: check_records(file);

	if (error)
		perf_file_deinit(file);
	else
		name_sources(file);
	return error;
}

void perf_file_deinit(struct perf_file *file)
{
	if (file->whole.next)
		munmap((void *)file->whole.next, file->whole.left);
	vector_for_each(source, &file->sources)
		free(source->name);
	vector_deinit(&file->sources);
	map_deinit(&file->source_by_id);
	*file = (struct perf_file){0};
}

/* The fields of 8 bytes that a sample starts with, and that other records end with. */
static const uint64_t sample_fields[] = {
	PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP,   PERF_SAMPLE_TID,
	PERF_SAMPLE_TIME,       PERF_SAMPLE_ADDR, PERF_SAMPLE_ID,
	PERF_SAMPLE_STREAM_ID,  PERF_SAMPLE_CPU,  0,
};
static const uint64_t trailer_fields[] = {
	PERF_SAMPLE_TID,
	PERF_SAMPLE_TIME,
	PERF_SAMPLE_ID,
	PERF_SAMPLE_STREAM_ID,
	PERF_SAMPLE_CPU,
	PERF_SAMPLE_IDENTIFIER,
	0,
};

static struct bytes trailer_of(const struct perf_event_attr *attribute, struct bytes body)
{
	size_t size = 0;

	for (const uint64_t *field = trailer_fields; *field && attribute->sample_id_all; field++)
		size += attribute->sample_type & *field ? sizeof(uint64_t) : 0;
	bytes_take(&body, body.left - size);
	return body;
}

static struct perf_context read_context(const struct perf_file *file,
					const struct perf_record *record, uint32_t source)
{
	const struct perf_event_attr *attribute = &file->sources.items[source].attribute;
	bool is_sample = record->header.type == PERF_RECORD_SAMPLE;
	struct bytes bytes = is_sample ? record->body : trailer_of(attribute, record->body);
	struct perf_context context = {.cpu = -1, .source = source};

	for (const uint64_t *field = is_sample ? sample_fields : trailer_fields;
	     *field && bytes.left; field++) {
		if (!(attribute->sample_type & *field))
			continue;

		uint64_t value = bytes_fixed(&bytes, sizeof(value));

		if (*field == PERF_SAMPLE_IP)
			context.ip = value;
		if (*field == PERF_SAMPLE_TID)
			context.origin =
				(struct perf_origin){(int32_t)value, (int32_t)(value >> 32), 0};
		if (*field == PERF_SAMPLE_TIME)
			context.origin.time = value;
		if (*field == PERF_SAMPLE_CPU)
			context.cpu = (int32_t)value;
		if (*field == PERF_SAMPLE_ID || *field == PERF_SAMPLE_IDENTIFIER)
			context.source = *(map_find(&file->source_by_id, value) ?: &(uint64_t){0});
	}
	return context;
}

struct perf_context perf_record_context(const struct perf_file *file,
					const struct perf_record *record)
{
	/* perf puts the id at the same place for all events, so any layout will find it. */
	struct perf_context context = read_context(file, record, 0);

	return context.source ? read_context(file, record, context.source) : context;
}
