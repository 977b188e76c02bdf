/* The loaded files that this process has asked the recorder about. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "libmcount/code_memory.h"
#include "libmcount/loader.h"

#define NO_SYMBOL UINT32_MAX

struct module {
	uint32_t state;
	struct loaded_file file;
	uintptr_t start;
	uintptr_t end;
	uint64_t location; /* of `start` */
	struct span code;
	struct span planned;
	bool has_landing_pads;
	bool may_change_code; /* it imports mprotect */

	/* For file_changes.c. */
	const struct imports_plan *imports;
	const struct patch_plan *patches;
	bool has_asked_for_patches;
	uint32_t missing_patches;
};

/* Asks the recorder if it must. NULL for an address in no file. */
struct module *module_holding(uintptr_t address);
/* Does not ask. */
struct module *known_module_holding(uintptr_t address);
bool modules_have_code_in(struct span span);

/* Asks too, and names code outside files by its address. */
uint64_t location_of(uintptr_t address);
/* NO_LOCATION for an address in a file that holds no traced code so far. */
uint64_t known_location_of(uintptr_t address);

/* Forgets the files that dlclose has unloaded, and the edges into them. */
void modules_drop_unloaded(void);

/*
 * An id by which the recorder finds the symbol at this address, or NO_SYMBOL. Only with
 * `search_all` are files that hold no traced code looked at too, which is slow for an address that
 * is in none.
 */
uint32_t modules_symbol_at(uintptr_t address, bool search_all);
