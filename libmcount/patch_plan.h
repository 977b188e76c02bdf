/* The recorder's answer to REQUEST_PATCHES: what to write where in one file (doc/patching.md). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define LONGEST_PATCH 19
#define ORIGIN_SPAN 16
#define STEP_PUSHED 0x80

/* Where ORIGIN_SPAN bytes of a trampoline come from. Unwinders read it too. */
struct origin {
	/* For each byte, how far into the function it belongs, perhaps with STEP_PUSHED. */
	uint8_t steps[ORIGIN_SPAN];
	uint32_t function; /* its address in the file */
	bool is_entry_only;
};

struct planned_patch {
	uint32_t address;
	uint32_t trampoline; /* an offset in the code */
	/* Hooking library calls may have changed this operand of a moved instruction. 0 if none. */
	uint32_t operand_copy;
	uint8_t operand_offset;
	bool is_redirection; /* of a call, which gets a new target; otherwise a jump is written */
	bool moves_call;
	bool must_stay; /* other hooks rely on it */
	uint8_t size;
	uint8_t original[LONGEST_PATCH];
};

struct patch_plan {
	uint32_t patch_count;
	uint32_t fixup_count;
	uint32_t code_size;
	/* Sorted by address. The fixups, the code and its origins follow. */
	struct planned_patch patches[];
};

/* Where the code holds 32-bit distances to the file, which were worked out for code at address 0.
 */
static inline const uint32_t *plan_fixups(const struct patch_plan *plan)
{
	return (const uint32_t *)(plan->patches + plan->patch_count);
}

static inline const uint8_t *plan_code(const struct patch_plan *plan)
{
	return (const uint8_t *)(plan_fixups(plan) + plan->fixup_count);
}

/* Of the code and its origins together. */
static inline uint64_t plan_image_size(const struct patch_plan *plan)
{
	return plan->code_size + (uint64_t)plan->code_size / ORIGIN_SPAN * sizeof(struct origin);
}
