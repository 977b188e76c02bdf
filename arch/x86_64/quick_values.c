#include "arch/x86_64/quick_values.h"

#include <stdbool.h>

#include "arch/x86_64/registers.h"
#include "libmcount/capture_program.h"
#include "libmcount/layout.h"

static bool loads_saved_register(struct capture_step step)
{
	return step.operation == CAPTURE_REGISTER && !step.operand &&
	       step.size <= sizeof(uint64_t) &&
	       saved_register_index(step.number) != REGISTER_NOT_SAVED;
}

static uint64_t describe_value(struct capture_step step)
{
	return QUICK_IS_PRESENT | (step.size - 1) << QUICK_DETAIL_SHIFT |
	       saved_register_index(step.number);
}

/* The flag for the value that was taken from this register, or 0 if there is none. */
static uint64_t pointer_flag(uint64_t description, unsigned int number)
{
	for (uint64_t flag = QUICK_IS_POINTER; description; description >>= 8, flag <<= 8) {
		if ((description & QUICK_REGISTER) == saved_register_index(number))
			return flag;
	}
	return 0;
}

/* A quick program loads the values, and then some of them again to look for their symbols. */
uint64_t quick_values_of(const uint8_t *program, size_t size)
{
	const struct capture_step *step = (const struct capture_step *)program;
	const struct capture_step *end = step + size / sizeof(*step);
	uint64_t description = 0;

	for (unsigned int shift = 0; step < end && step->size; step++, shift += 8) {
		if (shift == 64 || !loads_saved_register(*step))
			return 0;
		description |= describe_value(*step) << shift;
	}
	for (; step + 1 < end; step += 2) {
		uint64_t flag = pointer_flag(description, step->number);

		if (!flag || !loads_saved_register(*step) || step->size ||
		    step[1].operation != CAPTURE_SYMBOL || step[1].number)
			return 0;
		description |= flag;
	}
	return step == end ? description : 0;
}
