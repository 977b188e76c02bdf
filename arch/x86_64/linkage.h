/* How x86-64 code reaches the functions of other modules. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARCH_NAME "x86_64"
#define ARCH_ELF_MACHINE EM_X86_64
#define ARCH_ELF_CLASS ELFCLASS64
#define ARCH_RELOCATION_JUMP_SLOT R_X86_64_JUMP_SLOT
#define ARCH_RELOCATION_GLOB_DAT R_X86_64_GLOB_DAT

/* The unwind rules just after a call: the frame starts at rsp + 8, above the return address. */
#define ARCH_RULES_AFTER_CALL "\x0c\x07\x08\x90\x01"

struct code {
	const uint8_t *bytes;
	size_t size;
	uint64_t address;
};

/* The part of the code that lies in [start, end). */
struct code code_slice(const struct code *code, uint64_t start, uint64_t end);

/* Reads the constants that code refers to. */
struct data_reader {
	bool (*read)(const void *context, uint64_t address, size_t size, void *out);
	const void *context;
};

/* jmp *target(%rip) */
struct got_reference {
	uint64_t start; /* optional prefixes come before it */
	uint64_t target;
};

/*
 * The next bytes from `offset` on that look like a jump through an address in [low, high). They
 * may as well be the middle of other instructions. Moves `offset` on.
 */
bool next_got_jump(const struct code *code, uint64_t low, uint64_t high, size_t *offset,
		   struct got_reference *reference);

/* Where the PLT stub that holds this jump is entered. */
uint64_t stub_start(const struct code *code, const struct got_reference *jump);
/* One more than the number that the stub leaves in r11 for lazy binding, as mold's do; or 0. */
uint32_t stub_number(const struct code *code, const struct got_reference *jump);
