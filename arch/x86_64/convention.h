/* The System V calling convention: where arguments are at a function's start, and its result. */
#pragma once

#include <stddef.h>

#include "arch/place.h"
#include "arch/x86_64/argument_order.h"

/* In a function that keeps one, it points this far from the return address. */
#define FRAME_POINTER GPR_RBP
#define FRAME_POINTER_OFFSET (-8)

/* Registers are numbered as in DWARF: the general ones, the vector ones, and then the x87's. */
#define DWARF_XMM0 17
#define VECTOR_COUNT 16
#define REGISTER_COUNT (DWARF_XMM0 + VECTOR_COUNT)
#define NO_REGISTER UINT32_MAX

typedef uint64_t register_set;

#define REGISTER_BIT(number) ((register_set)1 << (number))
#define EXTENDED_REGISTERS (REGISTER_BIT(REGISTER_COUNT) | REGISTER_BIT(REGISTER_COUNT + 1))
#define RESULT_REGISTERS                                                            \
	(REGISTER_BIT(GPR_RAX) | REGISTER_BIT(GPR_RDX) | REGISTER_BIT(DWARF_XMM0) | \
	 REGISTER_BIT(DWARF_XMM0 + 1) | EXTENDED_REGISTERS)
#define CALLEE_SAVED_REGISTERS                                                   \
	(REGISTER_BIT(GPR_RBX) | REGISTER_BIT(GPR_RBP) | REGISTER_BIT(GPR_RSP) | \
	 REGISTER_BIT(GPR_R12) | REGISTER_BIT(GPR_R13) | REGISTER_BIT(GPR_R14) | \
	 REGISTER_BIT(GPR_R15))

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
	bool is_wide_integer; /* a 128-bit integer that is not inside a struct */
	bool is_word_pair;    /* passed as two separate integers */
	bool is_unknown;      /* neither it nor what follows it can be placed */
	bool needs_memory;
	uint8_t classes[2];
};

void shape_add_scalar(struct shape *shape, enum scalar_class class, uint64_t offset, uint64_t size);
void shape_add_bits(struct shape *shape, uint64_t bit_offset, uint64_t bit_count);
struct shape shape_of_scalar(enum scalar_class class, uint64_t size);

/* All zeros is the start of a call. Place the result first, then each argument in turn. */
struct convention {
	struct argument_order order;
	bool splits_wide_integers; /* as LLVM did before version 18, against the standard */
	bool has_phantom_register; /* one was split, and clang takes its register to be still free
				    */
	bool is_lost;              /* an unknown shape was met: later places are empty */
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
/* NO_REGISTER if the part is not in one. */
unsigned int register_dwarf_number(const struct place_part *part);
register_set registers_of_place(const struct place *place);
bool register_passes_arguments(const struct place_part *part);
/* For messages. */
#define REGISTER_NAMES "rdi, rsi, rdx, rcx, r8, r9, xmm0 to xmm7"
