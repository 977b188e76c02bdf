/* What the hooks' assembly knows of the runtime's structs. The C files assert that it is true. */
#pragma once

#define WRITER_TIMED_GENERATION 0
#define WRITER_UNTIMED_GENERATION 8
#define WRITER_HEAD 16
#define WRITER_TAIL 24
#define WRITER_LIMIT 32
#define WRITER_SIZE 40
#define WRITER_MASK 48
#define WRITER_FIRST_WORD 56
#define WRITER_CLOCK_BASE 64
#define WRITER_SLOT_BASE 72

#define EDGE_SITE 0
#define EDGE_KEY 8
#define EDGE_WORD 16
#define EDGE_THUNK 24
#define EDGE_JUMP 32
#define EDGE_RETURN 40
#define EDGE_NEXT 48
#define EDGE_DETOURS 60
#define EDGE_SHIFT 6

/* Bits of an edge's `detours`: the work that only the slow path can do. */
#define DETOUR_ENTRY 1
#define DETOUR_EXIT 2
/* That detour is only for values that put_values can write. */
#define DETOUR_QUICK_ENTRY 4
#define DETOUR_QUICK_EXIT 8
/* With counts_in_place: the caller is that of the definition, or must be looked for. */
#define DETOUR_QUICK_COUNT 16
#define DETOUR_FAR_CALLER 32

/* In struct session_settings. */
#define SETTINGS_COUNTS_IN_PLACE 0

/* A byte of `quick_values`. */
#define QUICK_REGISTER 0x07 /* its saved_register_index */
#define QUICK_DETAIL_SHIFT 3
#define QUICK_DETAIL 0x38     /* that of its payload word */
#define QUICK_IS_POINTER 0x40 /* in a file, it needs a note of its symbol */
#define QUICK_IS_PRESENT 0x80

/* `file_regions` has a byte for each megabyte, modulo their number. */
#define REGION_SHIFT 20
#define REGION_COUNT 4096

#define MAX_EDGES (1 << 19)
#define EDGE_BUCKET_BITS 16
#define EDGE_HASH_FACTOR 0x61c88647
#define KEY_TAIL_BIT 63

#define SLEEPER_SITES 16384

/* The keys of a paired exit hook, whose site is the function itself. */
#define KEY_PAIRED_EXIT 1
#define KEY_PAIRED_TAIL_EXIT 2

/* Return thunks and library call stubs: `call hook` and then a jump. */
#define STUB_SHIFT 4
#define STUB_CALL_SIZE 5
#define MAX_LIBRARY_STUBS 32768
