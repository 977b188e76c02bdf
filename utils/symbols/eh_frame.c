#include "utils/symbols/eh_frame.h"

/* How an address is stored: the DW_EH_PE_* values. */
enum {
	FORMAT_POINTER = 0x00,
	FORMAT_VARINT = 0x01,
	FORMAT_2_BYTES = 0x02,
	FORMAT_4_BYTES = 0x03,
	FORMAT_8_BYTES = 0x04,
	FORMAT_SIZE_MASK = 0x07,
	FORMAT_SIGNED = 0x08,
	BASE_NONE = 0x00,
	BASE_PC = 0x10,
	BASE_MASK = 0x70,
	ENCODING_UNKNOWN = 0xff,
};

struct table {
	struct bytes bytes;
	uint64_t address;
	size_t pointer_size;
};

static uint64_t read_number(const struct table *table, struct bytes *bytes, uint8_t encoding)
{
	size_t size = table->pointer_size;

	switch (encoding & FORMAT_SIZE_MASK) {
	case FORMAT_POINTER:
		break;
	case FORMAT_VARINT:
		return bytes_varint(bytes);
	case FORMAT_2_BYTES:
		size = 2;
		break;
	case FORMAT_4_BYTES:
		size = 4;
		break;
	case FORMAT_8_BYTES:
		size = 8;
		break;
	default:
		bytes->failed = true;
		return 0;
	}

	uint64_t sign = encoding & FORMAT_SIGNED ? 1ULL << (size * 8 - 1) : 0;

	return (bytes_fixed(bytes, size) ^ sign) - sign;
}

static uint64_t read_address(const struct table *table, struct bytes *bytes, uint8_t encoding)
{
	uint64_t here = table->address + (bytes->next - table->bytes.next);
	uint64_t value = read_number(table, bytes, encoding);

	if ((encoding & BASE_MASK) == BASE_PC)
		return here + value;
	if ((encoding & BASE_MASK) != BASE_NONE)
		bytes->failed = true;
	return value;
}

/* Empty at the table's end. */
static struct bytes next_entry(struct bytes *entries)
{
	size_t size = bytes_fixed(entries, 4);
	const uint8_t *start = bytes_take(entries, size);

	return bytes_of(start, start ? size : 0);
}

struct encodings {
	uint8_t code;
	uint8_t handlers;
};

/* How the functions that share the common entry (CIE) at this offset store their addresses. */
static struct encodings read_encodings(const struct table *table, size_t offset)
{
	const struct encodings unknown = {ENCODING_UNKNOWN, ENCODING_UNKNOWN};
	struct encodings found = {FORMAT_POINTER, ENCODING_UNKNOWN};
	struct bytes rest = table->bytes;

	bytes_take(&rest, offset);

	struct bytes entry = next_entry(&rest);

	if (bytes_fixed(&entry, 4) != 0 || !bytes_u8(&entry))
		return unknown;

	const char *letters = (const char *)entry.next;

	if (!bytes_take(&entry, strnlen(letters, entry.left) + 1))
		return unknown;
	if (*letters != 'z')
		return found;
	/* Two alignments, the return register and the size of what the letters describe. */
	for (int i = 0; i < 4; i++)
		bytes_varint(&entry);
	for (letters++; *letters && !entry.failed; letters++) {
		if (*letters == 'R')
			found.code = bytes_u8(&entry);
		if (*letters == 'L')
			found.handlers = bytes_u8(&entry);
		if (*letters == 'P')
			read_number(table, &entry, bytes_u8(&entry));
	}
	return entry.failed ? unknown : found;
}

static struct table table_at(const struct elf_file *file, uint64_t address)
{
	return (struct table){
		.bytes = elf_file_bytes_from(file, address),
		.address = address,
		.pointer_size = file->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8,
	};
}

static struct table find_table(const struct elf_file *file)
{
	const GElf_Phdr *segment = elf_file_segment(file, PT_GNU_EH_FRAME);
	GElf_Shdr section;

	if (elf_file_section(file, ".eh_frame", &section)) {
		struct table table = table_at(file, section.sh_addr);

		table.bytes.left = MIN(table.bytes.left, section.sh_size);
		return table;
	}
	if (!segment)
		return (struct table){0};

	/* The index starts with a version, three encodings and the table's address. */
	struct table index = table_at(file, segment->p_vaddr);
	struct bytes bytes = index.bytes;
	const uint8_t *header = bytes_take(&bytes, 4);
	uint64_t address = header ? read_address(&index, &bytes, header[1]) : 0;

	return bytes.failed ? (struct table){0} : table_at(file, address);
}

struct function_cursor {
	struct table table;
	struct bytes entries;
	size_t last_common;
	struct encodings encodings;
	struct address_range code;
	uint64_t handlers; /* the address of its table of call sites (LSDA), or 0 */
};

static struct function_cursor first_function(const struct elf_file *file)
{
	struct table table = find_table(file);

	return (struct function_cursor){
		.table = table, .entries = table.bytes, .last_common = SIZE_MAX};
}

static bool next_function(struct function_cursor *cursor)
{
	const struct table *table = &cursor->table;
	struct encodings *encodings = &cursor->encodings;

	for (struct bytes entry; (entry = next_entry(&cursor->entries)).left;) {
		size_t offset = entry.next - table->bytes.next;
		size_t back_to_common = bytes_fixed(&entry, 4);

		if (!back_to_common)
			continue;
		if (offset - back_to_common != cursor->last_common) {
			cursor->last_common = offset - back_to_common;
			*encodings = read_encodings(table, cursor->last_common);
		}
		cursor->code.start = read_address(table, &entry, encodings->code);
		cursor->code.end = cursor->code.start + read_number(table, &entry, encodings->code);
		if (entry.failed || cursor->code.end <= cursor->code.start)
			continue;
		cursor->handlers = 0;
		if (encodings->handlers != ENCODING_UNKNOWN && bytes_varint(&entry))
			cursor->handlers = read_address(table, &entry, encodings->handlers);
		return true;
	}
	return false;
}

void eh_frame_list_functions(const struct elf_file *file, range_vector *functions)
{
	for (struct function_cursor cursor = first_function(file); next_function(&cursor);)
		vector_push(functions, cursor.code);
}

static void read_try_ranges(const struct table *table, struct address_range code,
			    try_range_vector *ranges)
{
	struct bytes header = table->bytes;
	uint8_t encoding = bytes_u8(&header);
	uint64_t base =
		encoding == ENCODING_UNKNOWN ? code.start : read_address(table, &header, encoding);

	/* Where the types are. */
	if (bytes_u8(&header) != ENCODING_UNKNOWN)
		bytes_varint(&header);
	encoding = bytes_u8(&header);
	for (struct bytes rows = bytes_blob(&header); rows.left && !rows.failed;) {
		uint64_t start = code.start + read_number(table, &rows, encoding);
		uint64_t end = start + read_number(table, &rows, encoding);
		uint64_t landing_pad = read_number(table, &rows, encoding);

		bytes_varint(&rows);
		if (start < code.start || end > code.end)
			return;
		if (landing_pad && start < end && !rows.failed)
			*vector_add(ranges) = (struct try_range){start, end, base + landing_pad};
	}
}

static int compare_try_ranges(const void *left, const void *right)
{
	const struct try_range *a = left;
	const struct try_range *b = right;

	return COMPARE(a->start, b->start);
}

void eh_frame_list_try_ranges(const struct elf_file *file, try_range_vector *ranges)
{
	for (struct function_cursor cursor = first_function(file); next_function(&cursor);) {
		if (!cursor.handlers)
			continue;

		struct table table = table_at(file, cursor.handlers);

		read_try_ranges(&table, cursor.code, ranges);
	}
	if (ranges->count)
		qsort(ranges->items, ranges->count, sizeof(*ranges->items), compare_try_ranges);
}
