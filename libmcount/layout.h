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
#define WRITER_PENDING_SLOT 80

#define MODULE_START 0
#define MODULE_SIZE 8
#define MODULE_LOCATION 16
#define MODULE_SHIFT 7

#define SITE_QUICK_VALUES 0
#define SITE_SHIFT 6

/*
 * A stub passes its hook 32 bits. The low ones are the id of a site. For an exit, the others say
 * how many bytes its slot lies above the hook's return address; for the rest, they number the file.
 */
#define ARGUMENT_SITE_BITS 20
#define ARGUMENT_SITE ((1 << ARGUMENT_SITE_BITS) - 1)
#define MAX_MODULES 4096

/* The site of a HOOK_WATCHED_RETURN, which ends whatever call returns there. */
#define SITE_ANY_RETURN 1

/* A byte of a site's `quick_values`. */
#define QUICK_REGISTER 0x07 /* its saved_register_index */
#define QUICK_DETAIL_SHIFT 3
#define QUICK_DETAIL 0x38     /* that of its payload word */
#define QUICK_IS_POINTER 0x40 /* in a file, it needs a note of its symbol */
#define QUICK_IS_PRESENT 0x80
/* All of them, for no values. 0 leaves the hook to its slow path. */
#define QUICK_NOTHING 1

/* `file_regions` has a byte for each megabyte, modulo their number. */
#define REGION_SHIFT 20
#define REGION_COUNT 4096

/* Three tables that the low bits of an address index. */
#define WATCHED_RETURNS 65536
#define FOREIGN_RETURNS 1024
#define PAIRED_SITES 65536

/* A paired hook is known by its return address, or at an exit by its function, in these units. */
#define PAIRED_KEY_SHIFT 2

/* As many as last_tail_hook passes on. */
#define STACK_ARGUMENT_WORDS 32

/* How much of the stack the hooks clear behind them, in a process that looks for leaks. */
#define SCRUBBED_BYTES 2048
