/*
 * An ELF file in memory. It is mapped, so it holds no descriptor and costs only the pages read.
 *
 * Whoever overwrites the file in place changes the mapping too, and reading past a new end is a
 * SIGBUS. So each piece of work starts with elf_file_is_intact, and copies what it keeps.
 */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "arch/x86_64/linkage.h"
#include "utils/base/bytes.h"
#include "utils/base/error.h"
#include "utils/base/vector.h"

struct address_range {
	uint64_t start;
	uint64_t end;
};

typedef VECTOR(struct address_range) range_vector;

struct elf_file {
	char *path;
	char *build_id; /* hexadecimal, or empty */
	uint8_t *image;
	struct stat status;
	bool overwritten;
	Elf *elf;
	GElf_Ehdr header;
	VECTOR(GElf_Phdr) segments;
};

/* `fd` stays the caller's, who may close it at once. */
MUST_CHECK struct error *elf_file_create(int fd, const char *path, struct elf_file **file);
/* NULL if there is no ELF file at this path. */
struct elf_file *elf_file_try_open(const char *path);
void elf_file_destroy(struct elf_file *file);

/* False from the moment that the file is seen to have been written to. */
bool elf_file_is_intact(struct elf_file *file);

/* The first segment of a type, or NULL. */
const GElf_Phdr *elf_file_segment(const struct elf_file *file, uint32_t type);
/* The loaded segment that holds an address, or NULL. */
const GElf_Phdr *elf_file_segment_at(const struct elf_file *file, uint64_t address);
/* What the file holds from an address to the end of its segment. */
struct bytes elf_file_bytes_from(const struct elf_file *file, uint64_t address);
bool elf_file_read(const struct elf_file *file, uint64_t address, size_t size, void *out);
/* As much of this code as the file holds. */
struct code elf_file_code(const struct elf_file *file, uint64_t address, uint64_t size);
struct data_reader elf_file_data_reader(const struct elf_file *file);
/* Loaded bytes as a table for the gelf functions, or NULL. It ends with its segment at the latest.
 */
Elf_Data *elf_file_table(const struct elf_file *file, uint64_t address, uint64_t size,
			 Elf_Type type);

/* The section of this name if it has contents, or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/*
 * Where the instructions are: the linker's call stubs, and all the rest. Without section headers,
 * the executable segments are all taken for the rest.
 */
void elf_file_code_ranges(const struct elf_file *file, range_vector *stubs, range_vector *code);
/* The range that holds an address, or NULL. */
const struct address_range *range_holding(const range_vector *ranges, uint64_t address);

/* The caller frees it. */
char *build_id_format(const uint8_t *id, size_t size);
