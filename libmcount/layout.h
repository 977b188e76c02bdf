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
#define EDGE_OPENS 61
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
/* Its return is wanted, but cannot be hooked. */
#define DETOUR_LOST_RETURN 64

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

/* The edges whose thunks are for predicted returns come after the others. */
#define EDGE_BITS 19
#define MAX_EDGES (1 << EDGE_BITS)
#define PREDICTED_EDGES (1 << 17)
#define ALL_EDGES (MAX_EDGES + PREDICTED_EDGES)
#define EDGE_BUCKET_BITS 16
#define EDGE_HASH_FACTOR 0x61c88647
#define KEY_TAIL_BIT 63
#define KEY_PREDICTED_BIT 61 /* the thunk that the tail call replaces is such a one */

#define SLEEPER_SITES 16384

/* The keys of a paired exit hook, whose site is the function itself. */
#define KEY_PAIRED_EXIT 1
#define KEY_PAIRED_TAIL_EXIT 2

/* Thunks and stubs start with a call of their hook. */
#define THUNK_SHIFT 4
#define THUNK_CALL_SIZE 5
#define OPENER_SIZE 4 /* it lies just before its thunk */

#define STUB_SHIFT 5
#define STUB_SIZE (1 << STUB_SHIFT)
#define MAX_LIBRARY_STUBS 32768
#define LIBRARY_CALL_SIZE 5
/* The parts of a stub, from where its hook returns to. */
#define STUB_RESUME 4 /* an opener calls this */
#define STUB_LEAVE 11 /* the jump to the function */
#define STUB_SITE 18  /* if it is rerouted, where that leads */

/* What the hook leaves for its stub in the red zone, from the stub's stack pointer. */
#define LEFT_NEXT (-64) /* an opener, or the way to the function */
#define LEFT_RESUME (-72)
#define LEFT_FUNCTION (-80) /* for a library call */
