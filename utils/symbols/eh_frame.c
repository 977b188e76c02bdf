#include "utils/symbols/eh_frame.h"

/* How an address is stored: the DW_EH_PE_* values. */
enum {
	FORMAT_POINTER = 0x00,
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

/* How the functions that share the common entry (CIE) at this offset store their addresses. */
static uint8_t address_encoding(const struct table *table, size_t offset)
{
	struct bytes rest = table->bytes;

	bytes_take(&rest, offset);

	struct bytes entry = next_entry(&rest);

	if (bytes_fixed(&entry, 4) != 0 || !bytes_u8(&entry))
		return ENCODING_UNKNOWN;

	const char *letters = (const char *)entry.next;

	if (!bytes_take(&entry, strnlen(letters, entry.left) + 1))
		return ENCODING_UNKNOWN;
	if (*letters != 'z')
		return FORMAT_POINTER;
	/* Two alignments, the return register and the size of what the letters describe. */
	for (int i = 0; i < 4; i++)
		bytes_varint(&entry);
	for (letters++; *letters && !entry.failed; letters++) {
		if (*letters == 'R')
			return bytes_u8(&entry);
		if (*letters == 'L')
			bytes_u8(&entry);
		if (*letters == 'P')
			read_number(table, &entry, bytes_u8(&entry));
	}
	return entry.failed ? ENCODING_UNKNOWN : FORMAT_POINTER;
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

void eh_frame_list_functions(const struct elf_file *file, range_vector *functions)
{
	struct table table = find_table(file);
	struct bytes entries = table.bytes;
	size_t last_common = SIZE_MAX;
	uint8_t encoding = ENCODING_UNKNOWN;

	for (struct bytes entry; (entry = next_entry(&entries)).left;) {
		size_t offset = entry.next - table.bytes.next;
		size_t back_to_common = bytes_fixed(&entry, 4);

		if (!back_to_common)
			continue;
		if (offset - back_to_common != last_common) {
			last_common = offset - back_to_common;
			encoding = address_encoding(&table, last_common);
		}

		uint64_t start = read_address(&table, &entry, encoding);
		uint64_t end = start + read_number(&table, &entry, encoding);

		if (!entry.failed && end > start)
			vector_push(functions, ((struct address_range){start, end}));
	}
}
