/* Goes through all of a file's code and data once, to learn how each function can be entered. */
#pragma once

#include "arch/x86_64/patch/code_map.h"
#include "utils/base/map.h"
#include "utils/patch/call_graph.h"
#include "utils/patch/return_sites.h"
#include "utils/symbols/elf_file.h"
#include "utils/symbols/elf_module.h"

#define NO_PART UINT32_MAX

enum trait {
	TRAIT_CODE = 1 << 0,
	TRAIT_HOOKED = 1 << 1,           /* the compiler has put a hook in it... */
	TRAIT_SLEDS = 1 << 2,            /* ...or room for XRay's */
	TRAIT_JUMPS_INTO_OTHER = 1 << 3, /* as a cold part does */
	TRAIT_STARTS_AS_CALLED = 1 << 4, /* by its unwind entry */
	TRAIT_STARTS_OTHERWISE = 1 << 5,
	TRAIT_LINKER_STUB = 1 << 6,
	/* A function has these if any of its parts has. */
	TRAIT_UNREADABLE = 1 << 8, /* it holds data or unknown instructions, or calls into itself */
	TRAIT_JUMPS_INDIRECTLY = 1 << 9,
	TRAIT_HIDES_LABELS = 1 << 10, /* it may work out the addresses of its own instructions */
	TRAIT_CALLS_OUT = 1 << 11,    /* by the PLT or the GOT */
	TRAIT_JUMPS_OUT = 1 << 12,
	TRAIT_MAY_CALL_OUT = 1 << 13, /* by a pointer or a system call */
	TRAIT_LEADS_ON = 1 << 14,     /* to any other function, directly */
	TRAITS_OF_PARTS = 0xff00,
};

/* What a call or a jump leads to outside the file. */
enum link_kind {
	LINK_NONE,
	LINK_MCOUNT,
	LINK_FENTRY,
	LINK_PAIRED_ENTRY,
	LINK_PAIRED_EXIT,
	LINK_RETURN,   /* the hook of -minstrument-return=call */
	LINK_START_UP, /* one of the C runtime's own calls */
	LINK_IMPORT,   /* plus the import's number */
};

/* Functions go by the numbers of their symbols. The one after the last is all other code. */
struct scanned_function {
	uint32_t traits;
	uint32_t owner; /* itself, unless it is a cold part */
	uint32_t first_part;
	uint32_t next_part;
	uint32_t hook_return; /* of its call of `mcount` or `__fentry__`, or 0 */
	uint32_t hook_link;
};

struct code_scan {
	struct code_map map;
	const symbol_vector *symbols;
	const struct imports *imports;
	struct scanned_function *functions;
	direct_call_vector transfers;
	struct return_sites returns;
	range_vector plt;
	struct map links;           /* by GOT entry and by PLT stub */
	address_vector loose_links; /* the instructions outside functions that use one */
};

/* False if the file has no code that can be read. It needs code_scan_deinit either way. */
bool code_scan_init(struct code_scan *scan, struct elf_module *module);
void code_scan_deinit(struct code_scan *scan);

static inline struct scanned_function *scanned(const struct code_scan *scan,
					       const struct symbol *symbol)
{
	return &scan->functions[symbol - scan->symbols->items];
}

/* An enum link_kind. */
uint32_t link_of(const struct code_scan *scan, const struct instruction *instruction);
