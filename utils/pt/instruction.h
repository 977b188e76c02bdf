/* What an x86-64 instruction does to the flow of control, as libipt sees it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INSTRUCTION_MAX_SIZE 15
#define SYSCALL_SIZE 2
#define CODE_PAGE_SIZE UINT64_C(4096)

enum branch_kind {
	BRANCH_NONE,
	BRANCH_CONDITIONAL,
	BRANCH_JUMP,
	BRANCH_CALL,
	BRANCH_RETURN,
	/* Those that enter or leave the kernel. */
	BRANCH_FAR_CALL,
	BRANCH_FAR_RETURN,
	BRANCH_FAR_JUMP,
};

struct instruction {
	uint64_t address;
	uint64_t target; /* if it is direct */
	uint8_t size;
	uint8_t kind; /* enum branch_kind */
	bool is_direct;
	bool is_ptwrite;
};

static inline uint64_t instruction_end(const struct instruction *instruction)
{
	return instruction->address + instruction->size;
}

static inline bool instruction_is_far(const struct instruction *instruction)
{
	return instruction->kind >= BRANCH_FAR_CALL;
}

/* A call of the next instruction only reads its own address, and never returns. */
static inline bool instruction_is_true_call(const struct instruction *instruction)
{
	return instruction->kind == BRANCH_CALL &&
	       !(instruction->is_direct && instruction->target == instruction_end(instruction));
}

/* Whether a near branch, or an instruction that is none, can be followed by this address. */
static inline bool instruction_can_lead_to(const struct instruction *instruction, uint64_t next)
{
	if (instruction->kind <= BRANCH_CONDITIONAL && next == instruction_end(instruction))
		return true;
	if (instruction->is_direct)
		return next == instruction->target;
	return instruction->kind != BRANCH_NONE && !instruction_is_far(instruction);
}

static inline uint64_t page_of(uint64_t address)
{
	return address & ~(CODE_PAGE_SIZE - 1);
}

bool instruction_is_prefix(uint8_t byte);

/* One thread at a time may use it. */
struct classifier;

struct classifier *classifier_create(void);
void classifier_destroy(struct classifier *classifier);

/* False if the bytes do not start with a whole instruction. */
bool classify(struct classifier *classifier, uint64_t address, const uint8_t *bytes, size_t size,
	      struct instruction *instruction);
