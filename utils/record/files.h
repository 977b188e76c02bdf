/* The executables and libraries that traced processes have asked about, and their locations. */
#pragma once

#include <sys/stat.h>

#include "utils/patch/call_graph.h"
#include "utils/patch/return_sites.h"
#include "utils/symbols/elf_module.h"

struct code_file {
	struct elf_module *elf;
	struct stat identity;
	uint64_t location; /* of `start` */
	uint64_t start;
	uint64_t end;
	uint64_t load_bias; /* in the first process that had it */
	uint32_t plan;      /* the offset of its struct file_plan, or 0 */
	bool has_planned_patches;
	bool needs_dwarf; /* for the values of some function that ran */
	bool gave_dwarf;
	uint32_t first_body; /* the body of its first symbol: see sites.h */
	uint32_t module;     /* its id in the trace plus one, or 0 */
	/* From its patches. */
	struct return_sites returns;
	direct_call_vector untraced_calls; /* the direct calls of functions without hooks */
	bool are_calls_sorted;             /* by their targets */
};

/* All zeros is an empty set. */
struct code_files {
	VECTOR(struct code_file *) all; /* sorted by location */
	uint64_t period;                /* see elf_module_check_once_in */
};

void code_files_deinit(struct code_files *files);

/*
 * The file that a task has mapped at this address. `name` is what its loader calls the file, for
 * when /proc does not tell. NULL if it cannot be read.
 */
struct code_file *code_files_open(struct code_files *files, int tid, uint64_t address,
				  const char *name);

/* The file that has this location, and the address in it. NULL if there is none. */
struct code_file *code_files_find(const struct code_files *files, uint64_t location,
				  uint64_t *address);

/* True if a return to this location is recorded when it matters. */
bool code_files_hook_return(const struct code_files *files, uint64_t location);

/* True if the function at one location calls that at another, by way of untraced ones only. */
bool code_files_lead_to(const struct code_files *files, uint64_t from, uint64_t to);

/* The function around an address: for a `.cold` part, its owner. NULL if there is none. */
const struct symbol *code_file_function(struct code_file *file, uint64_t address);
/* The import with its GOT entry or PLT stub at this address, or NULL. */
const struct import *code_file_import(struct code_file *file, uint64_t address);
/* The library that an import is likely to come from. */
const char *code_files_provider(const struct code_files *files, const struct import *import);
