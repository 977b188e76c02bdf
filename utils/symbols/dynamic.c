#include "utils/symbols/dynamic.h"

#define VERSION_NUMBER_MASK 0x7fff

struct gnu_hash_header {
	uint32_t bucket_count;
	uint32_t first_symbol;
	uint32_t bloom_words;
	uint32_t bloom_shift;
};

void string_table_init(struct string_table *table, const Elf_Data *data)
{
	table->size = data && data->d_buf ? data->d_size : 0;
	table->data = xreallocarray(NULL, table->size + 1, 1);
	if (table->size)
		memcpy(table->data, data->d_buf, table->size);
	table->data[table->size] = '\0';
}

uint64_t dynamic_tag(const struct dynamic *dynamic, uint64_t tag)
{
	const uint64_t *value = map_find(&dynamic->tags, tag);

	return value ? *value : 0;
}

static void read_tags(struct dynamic *dynamic, const struct elf_file *file)
{
	const GElf_Phdr *segment = elf_file_segment(file, PT_DYNAMIC);
	Elf_Data *tags =
		segment ? elf_file_table(file, segment->p_vaddr, segment->p_filesz, ELF_T_DYN)
			: NULL;
	GElf_Dyn tag;

	for (int i = 0; gelf_getdyn(tags, i, &tag) && tag.d_tag != DT_NULL; i++)
		map_set(&dynamic->tags, tag.d_tag, tag.d_un.d_val);
	string_table_init(&dynamic->strings,
			  elf_file_table(file, dynamic_tag(dynamic, DT_STRTAB),
					 dynamic_tag(dynamic, DT_STRSZ), ELF_T_BYTE));
}

/* The last symbol ends the chain that starts latest. Zero if no symbol is hashed. */
static size_t count_by_gnu_hash(const struct elf_file *file, uint64_t address)
{
	struct bytes table = elf_file_bytes_from(file, address);
	struct gnu_hash_header header;
	size_t last = 0;

	if (!address || !elf_file_read(file, address, sizeof(header), &header))
		return 0;
	bytes_take(&table, sizeof(header));
	bytes_take(&table, gelf_fsize(file->elf, ELF_T_ADDR, header.bloom_words, EV_CURRENT));
	for (uint32_t i = 0; i < header.bucket_count && !table.failed; i++) {
		size_t first = bytes_fixed(&table, sizeof(uint32_t));

		last = MAX(last, first);
	}
	if (!last || last < header.first_symbol)
		return 0;
	bytes_take(&table, (last - header.first_symbol) * sizeof(uint32_t));
	while (!(bytes_fixed(&table, sizeof(uint32_t)) & 1) && !table.failed)
		last++;
	return last + 1;
}

/* In bytes. No tag states it. */
static uint64_t symbol_table_size(const struct dynamic *dynamic, const struct elf_file *file)
{
	static const uint64_t neighbours[] = {DT_STRTAB, DT_VERSYM, DT_VERNEED,  DT_VERDEF,
					      DT_RELA,   DT_JMPREL, DT_GNU_HASH, DT_HASH};
	uint64_t start = dynamic_tag(dynamic, DT_SYMTAB);
	uint64_t size = UINT64_MAX;
	GElf_Shdr header;

	if (elf_file_section(file, ".dynsym", &header))
		return header.sh_size;

	size_t count = count_by_gnu_hash(file, dynamic_tag(dynamic, DT_GNU_HASH));

	if (count)
		return gelf_fsize(file->elf, ELF_T_SYM, count, EV_CURRENT);
	for (size_t i = 0; i < ARRAY_SIZE(neighbours); i++) {
		uint64_t next = dynamic_tag(dynamic, neighbours[i]);

		if (next > start)
			size = MIN(size, next - start);
	}
	return size;
}

static void read_symbols(struct dynamic *dynamic, const struct elf_file *file)
{
	Elf_Data *table = elf_file_table(file, dynamic_tag(dynamic, DT_SYMTAB),
					 symbol_table_size(dynamic, file), ELF_T_SYM);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(table, i, &symbol); i++)
		vector_push(&dynamic->symbols, symbol);
}

static void read_versions(struct dynamic *dynamic, const struct elf_file *file)
{
	uint64_t address = dynamic_tag(dynamic, DT_VERNEED);
	size_t left = VERSION_NUMBER_MASK;
	GElf_Verneed library;
	GElf_Vernaux version;

	while (address && left && elf_file_read(file, address, sizeof(library), &library)) {
		uint64_t next = address + library.vn_aux;

		while (next && left && elf_file_read(file, next, sizeof(version), &version)) {
			map_set(&dynamic->version_files, version.vna_other, library.vn_file);
			next = version.vna_next ? next + version.vna_next : 0;
			left--;
		}
		address = library.vn_next ? address + library.vn_next : 0;
	}
}

void dynamic_init(struct dynamic *dynamic, struct elf_file *file)
{
	*dynamic = (struct dynamic){0};
	if (!elf_file_is_intact(file))
		return;
	read_tags(dynamic, file);
	read_symbols(dynamic, file);
	read_versions(dynamic, file);
}

void dynamic_deinit(struct dynamic *dynamic)
{
	map_deinit(&dynamic->tags);
	map_deinit(&dynamic->version_files);
	vector_deinit(&dynamic->symbols);
	free(dynamic->strings.data);
}

bool dynamic_has_text_relocations(const struct dynamic *dynamic)
{
	return map_find(&dynamic->tags, DT_TEXTREL) || dynamic_tag(dynamic, DT_FLAGS) & DF_TEXTREL;
}

bool dynamic_has_symbol(const struct dynamic *dynamic, const char *name, bool defined)
{
	vector_for_each(symbol, &dynamic->symbols) {
		if ((symbol->st_shndx != SHN_UNDEF) == defined &&
		    GELF_ST_BIND(symbol->st_info) != STB_LOCAL &&
		    !strcmp(string_table_at(&dynamic->strings, symbol->st_name), name))
			return true;
	}
	return false;
}

const char *dynamic_symbol_library(const struct dynamic *dynamic, const struct elf_file *file,
				   size_t index)
{
	uint64_t versions = dynamic_tag(dynamic, DT_VERSYM);
	GElf_Versym version;

	if (!versions ||
	    !elf_file_read(file, versions + index * sizeof(version), sizeof(version), &version))
		return NULL;

	const uint64_t *name = map_find(&dynamic->version_files, version & VERSION_NUMBER_MASK);

	return name ? string_table_at(&dynamic->strings, *name) : NULL;
}

static void add_relocations(const struct elf_file *file, uint64_t address, uint64_t size,
			    relocation_vector *list)
{
	Elf_Data *table = elf_file_table(file, address, size, ELF_T_RELA);
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(table, i, &relocation); i++)
		vector_push(list, relocation);
}

relocation_vector dynamic_relocations(const struct dynamic *dynamic, const struct elf_file *file)
{
	relocation_vector list = {0};

	add_relocations(file, dynamic_tag(dynamic, DT_RELA), dynamic_tag(dynamic, DT_RELASZ),
			&list);
	add_relocations(file, dynamic_tag(dynamic, DT_JMPREL), dynamic_tag(dynamic, DT_PLTRELSZ),
			&list);
	return list;
}
