/*
 * One executable or shared library, with its separate debug file if it has one. Addresses are the
 * file's own, before the load bias. Everything is read on first use, and lives as long as the
 * module. One thread at a time may use it.
 *
 * A module holds no descriptor, and outlasts its file being deleted or replaced. If the file is
 * overwritten in place, what was read before stays good and the rest comes back empty.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "utils/base/error.h"
#include "utils/base/vector.h"

struct symbol {
	uint64_t address;
	uint32_t size;
	uint32_t owner;   /* its own index, or for a `.cold` part the index of its function */
	const char *name; /* NULL for a function known only from the unwind table */
	bool is_data;
	bool is_local; /* the linker did not let other files see it */
};

/* Sorted by address, without overlaps: aliases are folded into their best name. */
typedef VECTOR(struct symbol) symbol_vector;

/* The symbol that covers an address, or NULL. */
const struct symbol *symbol_holding(const symbol_vector *symbols, uint64_t address);
bool symbols_have_name(const symbol_vector *symbols, const char *name);

/* A function that the module takes from another. */
struct import {
	const char *name;
	const char *library;   /* the file named by its symbol version, or NULL */
	uint32_t name_offset;  /* among the names of dynamic symbols */
	uint64_t got_address;  /* where the loader puts the function's address */
	uint64_t stub_address; /* its PLT stub, or 0 */
	uint64_t stub_jump;    /* the instruction in that which goes through the GOT entry */
	uint32_t stub_number;  /* see stub_number() */
};

typedef VECTOR(struct import) import_vector;

/* Both are sorted by their GOT entries. */
struct imports {
	import_vector functions;
	import_vector hooks; /* the compiler's and the C runtime's: see hook_names.h */
};

typedef VECTOR(uint64_t) address_vector;

struct source_location {
	const char *file;
	uint32_t line;
};

/* The code from an address on comes from this line. */
struct source_line {
	uint64_t address;
	struct source_location source;
};

typedef VECTOR(struct source_line) line_vector;

/* An exception that passes a call in this range goes on at the landing pad. */
struct try_range {
	uint64_t start;
	uint64_t end;
	uint64_t landing_pad;
};

typedef VECTOR(struct try_range) try_range_vector;

struct dynamic;
struct elf_file;
struct elf_module;

/* `path` is where the file is known to users; it is read from `fd`, which the module takes over. */
MUST_CHECK struct error *elf_module_create(int fd, const char *path, struct elf_module **module);
/* NULL if there is no ELF file at this path. */
struct elf_module *elf_module_try_open(const char *path);
void elf_module_destroy(struct elf_module *module);

/* Looking for an overwrite takes a system call. This makes it one for each value of the number. */
void elf_module_check_once_in(struct elf_module *module, const uint64_t *period);

/* To be read at once. NULL if it has been overwritten. */
const struct elf_file *elf_module_file(struct elf_module *module);
const struct dynamic *elf_module_dynamic(struct elf_module *module);

const char *elf_module_path(const struct elf_module *module);
/* Hexadecimal, or empty. */
const char *elf_module_build_id(struct elf_module *module);
/* The lowest address of its loaded segments and the one past the highest. */
void elf_module_span(struct elf_module *module, uint64_t *start, uint64_t *end);

/* False for a static program, which never loads a preloaded library. */
bool elf_module_is_dynamic(struct elf_module *module);
/* True if it is for the CPU and word size that ftr was built for. */
bool elf_module_is_native(struct elf_module *module);
bool elf_module_exports(struct elf_module *module, const char *name);
bool elf_module_refers_to(struct elf_module *module, const char *name);

const symbol_vector *elf_module_symbols(struct elf_module *module);
const struct imports *elf_module_imports(struct elf_module *module);
/* The places that seem to call a local function or jump to it, or NULL. Each is in a symbol. */
const address_vector *elf_module_callers(struct elf_module *module, uint64_t function);
/* The bytes loaded at an address, to be read at once. NULL if the file has not that many there. */
const uint8_t *elf_module_bytes(struct elf_module *module, uint64_t address, size_t size);

/* Where the function at this address is defined. False without DWARF. */
bool elf_module_locate(struct elf_module *module, uint64_t address,
		       struct source_location *location);
/* Appends the lines of a function's code, in the order of their addresses. */
void elf_module_lines(struct elf_module *module, uint64_t address, uint64_t size,
		      line_vector *lines);
/* Appends all that have a landing pad, sorted. */
void elf_module_try_ranges(struct elf_module *module, try_range_vector *ranges);
