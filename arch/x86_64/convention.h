/* The System V calling convention: where arguments are at a function's start, and its result. */
#pragma once

#include <stddef.h>

#include "arch/place.h"
#include "arch/x86_64/argument_order.h"

/* When the entry hook runs, the address that it returns to is at this register plus this offset. */
#define HOOK_RETURN_REGISTER GPR_RSP
#define HOOK_RETURN_OFFSET (-8)

enum scalar_class {
	SCALAR_INTEGER,
	SCALAR_FLOAT, /* IEEE numbers and vectors */
	SCALAR_EXTENDED,
};

/* All that the convention asks about a type. Set `size`, then add each scalar in it. */
struct shape {
	uint64_t size;
	uint64_t alignment;
	bool is_nontrivial; /* a C++ class that cannot be moved by copying its bytes */
	bool is_complex_extended;
	bool is_unknown; /* neither it nor what follows it can be placed */
	bool needs_memory;
	uint8_t classes[2];
};

void shape_add_scalar(struct shape *shape, enum scalar_class class, uint64_t offset, uint64_t size);
void shape_add_bits(struct shape *shape, uint64_t bit_offset, uint64_t bit_count);
struct shape shape_of_scalar(enum scalar_class class, uint64_t size);

/* All zeros is the start of a call. Place the result first, then each argument in turn. */
struct convention {
	struct argument_order order;
	bool is_llvm; /* clang and rustc depart from the standard for 128-bit integers */
	bool is_lost; /* an unknown shape was met: later places are empty */
};

struct place convention_place_result(struct convention *convention, const struct shape *shape);
struct place convention_place_argument(struct convention *convention, const struct shape *shape);

/* Argument `index`, from 0, of a function whose arguments are all of one class. */
struct place_part convention_nth_argument(enum scalar_class class, unsigned int index,
					  uint64_t size);
/* Word `index`, from 0, of the arguments on the stack. */
struct place_part convention_stack_word(unsigned int index, uint64_t size);

/* These leave the part's size at the register's. */
bool register_by_name(const char *name, size_t length, struct place_part *part);
bool register_by_dwarf_number(unsigned int number, struct place_part *part);
bool register_passes_arguments(const struct place_part *part);
/* For messages. */
#define REGISTER_NAMES "rdi, rsi, rdx, rcx, r8, r9, xmm0 to xmm7"
