/*
 * The recorder's plan for one file (doc/patching.md): the stubs to put near it, and the edits that
 * lead its code to them. The stubs are built as if they lay at the file's address 0.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The runtime's entry points. The stubs start with a table of their addresses. */
enum hook_kind {
	HOOK_NONE,
	/* A call begins. Each group of three is in the order of enum hook_path. */
	HOOK_ENTRY, /* before the prologue */
	HOOK_ENTRY_QUICK,
	HOOK_ENTRY_GENERAL,
	HOOK_FRAMED_ENTRY, /* after it, where -pg puts its call */
	HOOK_FRAMED_ENTRY_QUICK,
	HOOK_FRAMED_ENTRY_GENERAL,
	HOOK_OPEN_ENTRY, /* of a call that may end without running an exit hook of its own */
	/* A call ends: at a `ret`, or where a library call returns to. */
	HOOK_EXIT,
	HOOK_EXIT_QUICK,
	HOOK_EXIT_GENERAL,
	HOOK_WATCHED_RETURN, /* records only if a hook has asked for this return address */
	/* A function jumps to another. */
	HOOK_TAIL,         /* which records the end of both */
	HOOK_OPEN_TAIL,    /* which may not */
	HOOK_TAIL_GENERAL, /* the same, and there is work to do at the end */
	/* A call or a jump through a pointer, which may lead into a library. */
	HOOK_POINTER_CALL,
	HOOK_POINTER_JUMP,
	/* What a program that was built with -finstrument-functions calls. */
	HOOK_PAIRED_ENTRY,
	HOOK_PAIRED_EXIT,
	HOOK_SYSCALL, /* a system call instruction */
	/* These go on to an import: see libmcount/wrapped_calls.h. */
	HOOK_LAST_TAIL, /* for a jump, if its return leads out of the file */
	HOOK_WRAPPED_CALL,
	HOOK_KINDS,
};

/* How much a hook has to do. */
enum hook_path {
	PATH_PLAIN,
	PATH_QUICK,   /* it copies registers: see arch/x86_64/quick_values.h */
	PATH_GENERAL, /* anything else, in C */
};

/* In place of a site, a pointer's hook has the size of its call below `likely_import` of a node. */
#define POINTER_SIZE_BITS 4

#define ORIGIN_SPAN 16
#define STEP_OFFSET 0x1f
#define STEP_CALLED STEP_OFFSET /* as an offset: the stack holds a return address */
#define STEP_WORDS_SHIFT 5      /* two bits: the words that the stub has pushed */
#define STEP_RED_ZONE 0x80      /* it has stepped over the red zone too */

/* Where ORIGIN_SPAN bytes of the stubs come from. Unwinders read it. */
struct origin {
	uint8_t steps[ORIGIN_SPAN]; /* for each byte */
	uint32_t base;              /* the address in the file that offsets count from */
};

#define LONGEST_EDIT 6

enum edit_flag {
	EDIT_STARTS_GROUP = 1 << 0, /* the edits of a function are made all or not at all */
	EDIT_MOVED_CALL = 1 << 1,   /* no bytes: a stub makes the call that returns here */
	EDIT_CALLS_HOOK = 1 << 2,   /* it changes a call that the compiler made of a hook */
};

struct planned_edit {
	uint32_t address;
	uint32_t stub; /* if not 0, the last four bytes get the distance to this offset */
	uint8_t size;
	uint8_t flags;
	uint8_t bytes[LONGEST_EDIT];
	uint8_t original[LONGEST_EDIT];
};

/* What the runtime adds to a number in the stubs. */
enum fixup_kind {
	FIXUP_DISTANCE, /* 32 bits: the file's load bias, less the stubs' address */
	FIXUP_MODULE,   /* 32 bits: the file's number, in place for a hook's argument */
	FIXUP_WATCH,    /* 16 bits: the load bias */
	FIXUP_SESSION,  /* 64 bits: the address of the shared memory */
	FIXUP_HOLDS,    /* 64 bits: the address of the count of open calls that -F selects */
};

struct planned_fixup {
	uint32_t offset : 29;
	uint32_t kind : 3;
};

struct planned_import {
	uint32_t got_address;
	uint32_t site; /* 0 if it is not recorded */
	uint32_t name; /* an offset among the names of dynamic symbols */
};

#define MOST_CODE_SEGMENTS 4

struct patch_plan {
	uint32_t edit_count;
	uint32_t fixup_count;
	uint32_t import_count;
	uint32_t code_size;
	struct {
		uint32_t start, end;
	} segments[MOST_CODE_SEGMENTS]; /* those that have edits */
	/* What the hooks of this file read of the shared memory, as offsets in it. */
	struct {
		uint64_t start, end;
	} hot_ranges[2];
	/* The fixups, the imports, the stubs and their origins follow. */
	struct planned_edit edits[];
};

static inline const struct planned_fixup *plan_fixups(const struct patch_plan *plan)
{
	return (const struct planned_fixup *)(plan->edits + plan->edit_count);
}

static inline const struct planned_import *plan_imports(const struct patch_plan *plan)
{
	return (const struct planned_import *)(plan_fixups(plan) + plan->fixup_count);
}

static inline const uint8_t *plan_code(const struct patch_plan *plan)
{
	return (const uint8_t *)(plan_imports(plan) + plan->import_count);
}

static inline const struct origin *plan_origins(const struct patch_plan *plan)
{
	return (const struct origin *)(plan_code(plan) + plan->code_size);
}
