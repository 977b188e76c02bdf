#include "utils/symbols/eh_frame.h"

#include "arch/x86_64/linkage.h"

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

/* The DW_CFA_* values that say nothing of the place where a function starts. */
enum {
	RULE_NOP = 0x00,
	RULE_LAST_ADVANCE = 0x04,
	RULE_SHORT_ADVANCE = 0x40,
	RULE_SHORT_MASK = 0xc0,
};

/* What the functions that share a common entry (CIE) have in common. */
struct common {
	uint8_t address_encoding;
	uint8_t actions_encoding;
	bool has_extras;
	bool starts_as_called;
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
		return value ? here + value : 0;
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

static bool has_no_first_rule(struct bytes rules)
{
	uint8_t first = rules.left ? *rules.next : RULE_NOP;

	return first <= RULE_LAST_ADVANCE || (first & RULE_SHORT_MASK) == RULE_SHORT_ADVANCE;
}

static bool are_rules_after_call(struct bytes rules)
{
	const uint8_t *start = bytes_take(&rules, strlen(ARCH_RULES_AFTER_CALL));

	return start && !memcmp(start, ARCH_RULES_AFTER_CALL, strlen(ARCH_RULES_AFTER_CALL)) &&
	       has_no_first_rule(rules);
}

static void read_extras(const struct table *table, const char *letters, struct bytes extras,
			struct common *common)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			common->address_encoding = bytes_u8(&extras);
		if (*letters == 'L')
			common->actions_encoding = bytes_u8(&extras);
		if (*letters == 'P')
			read_number(table, &extras, bytes_u8(&extras));
		if (*letters == 'S') /* a signal's return */
			common->starts_as_called = false;
	}
	if (extras.failed)
		common->address_encoding = ENCODING_UNKNOWN;
}

static struct common common_at(const struct table *table, size_t offset)
{
	struct common common = {ENCODING_UNKNOWN, ENCODING_UNKNOWN, false, false};
	struct bytes rest = table->bytes;

	bytes_take(&rest, offset);

	struct bytes entry = next_entry(&rest);

	if (bytes_fixed(&entry, 4) != 0 || !bytes_u8(&entry))
		return common;

	const char *letters = (const char *)entry.next;

	if (!bytes_take(&entry, strnlen(letters, entry.left) + 1))
		return common;
	/* Two alignments and the return register. */
	for (int i = 0; i < 3; i++)
		bytes_varint(&entry);
	common.address_encoding = FORMAT_POINTER;
	common.has_extras = *letters == 'z';

	struct bytes extras = common.has_extras ? bytes_blob(&entry) : (struct bytes){0};

	common.starts_as_called = are_rules_after_call(entry);
	if (common.has_extras)
		read_extras(table, letters + 1, extras, &common);
	return common;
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

/* False if it is damaged or empty. */
static bool read_entry(const struct table *table, const struct common *common, struct bytes bytes,
		       struct unwind_entry *entry)
{
	entry->start = read_address(table, &bytes, common->address_encoding);
	entry->end = entry->start + read_number(table, &bytes, common->address_encoding);
	if (bytes.failed)
		return false;

	struct bytes extras = common->has_extras ? bytes_blob(&bytes) : (struct bytes){0};

	if (extras.left && common->actions_encoding != ENCODING_UNKNOWN)
		entry->actions = read_address(table, &extras, common->actions_encoding);
	entry->starts_as_called = common->starts_as_called && has_no_first_rule(bytes);
	return entry->end > entry->start;
}

void eh_frame_list(const struct elf_file *file, unwind_vector *list)
{
	struct table table = find_table(file);
	struct bytes entries = table.bytes;
	size_t last_common = SIZE_MAX;
	struct common common = {.address_encoding = ENCODING_UNKNOWN};

	for (struct bytes bytes; (bytes = next_entry(&entries)).left;) {
		size_t offset = bytes.next - table.bytes.next;
		size_t back_to_common = bytes_fixed(&bytes, 4);
		struct unwind_entry entry = {0};

		if (!back_to_common)
			continue;
		if (offset - back_to_common != last_common) {
			last_common = offset - back_to_common;
			common = common_at(&table, last_common);
		}
		if (read_entry(&table, &common, bytes, &entry))
			vector_push(list, entry);
	}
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
	unwind_vector entries = {0};

	eh_frame_list(file, &entries);
	vector_for_each(entry, &entries) {
		if (!entry->actions)
			continue;

		struct table table = table_at(file, entry->actions);

		read_try_ranges(&table, (struct address_range){entry->start, entry->end}, ranges);
	}
	vector_deinit(&entries);
	vector_sort(ranges, compare_try_ranges);
}
