/* Plans the hooks of one file: where each goes, and the edits and stubs that put it there. */
#pragma once

#include "arch/x86_64/patch/disassembly.h"
#include "utils/patch/code_scan.h"

/* How a function or an import is recorded. */
struct site_hooks {
	uint32_t site; /* 0 if it is not */
	uint8_t entry_path;
	uint8_t exit_path;
	uint8_t guards;
};

/* What the recorder wants of a file. */
struct patch_policy {
	void *context;
	bool records_exits;
	bool records_pointers; /* those that lead into libraries */
	bool traces_sleds;     /* the functions that were built for XRay, without being chosen */
	bool may_cull;
	/* For -P. NULL chooses none. */
	bool (*chooses)(void *context, const struct symbol *function);
	struct site_hooks (*add_function)(void *context, uint64_t hook_return, enum slot_rule rule,
					  bool is_leaf);
	struct site_hooks (*add_import)(void *context, const struct import *import);
	/* For the hooks that have no site. It is asked once those two have been. */
	uint8_t (*guards_of_returns)(void *context);
};

/* Why a function is not traced, or not in full. */
enum reason {
	REASON_NONE,
	REASON_START_UP,
	REASON_NOT_CALLED,
	REASON_UNREADABLE,
	REASON_TOO_SHORT,
	REASON_ENTERED,
};

struct patched_function {
	struct site_hooks hooks;
	uint32_t stand_in; /* the stub that direct calls of it are led to, or 0 */
	uint32_t first_edit;
	uint32_t edit_count;
	uint32_t lost_pointer_calls; /* places at which a library may be called unseen */
	uint32_t lost_returns;       /* calls whose ends cannot be recorded where they return to */
	uint8_t reason;
	bool is_chosen;
	bool misses_calls; /* some do not go by the stand-in */
	bool misses_exits; /* some of its ways out have no hook */
	bool ends_unseen;  /* a recorded call may end with it, and only its caller can tell */
	bool jumps_away;   /* one of its tail calls leads to code that is not traced */
	bool is_dirty;     /* it must be rewritten, or once more */
};

struct patched_import {
	struct site_hooks hooks;
	/* These stubs are made when they are first needed. */
	uint32_t stub;
	uint32_t tail_stub;
};

struct patches {
	const struct patch_policy *policy;
	struct code_scan scan;
	struct patched_function *functions; /* as in the scan */
	struct patched_import *imports;
	struct stubs stubs;
	uint8_t return_guards;
	bool has_traced_functions;
	bool has_chosen;
	bool is_libc;
	bool hooks_syscalls;
	/* Why nothing is done in the file but for recording its library calls, or NULL. */
	const char *refusal;
};

/* False if its code cannot be read. It needs patches_deinit either way. */
bool patches_init(struct patches *patches, struct elf_module *module,
		  const struct patch_policy *policy);
void patches_deinit(struct patches *patches);

/* As in `it is shorter than a jump`. */
const char *reason_text(enum reason reason);

/* Of its struct patch_plan. 0 if nothing is to be changed. */
size_t patches_plan_size(const struct patches *patches);
void patches_write_plan(const struct patches *patches, const struct elf_file *file,
			struct patch_plan *plan);
