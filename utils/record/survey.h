/* What the runtime found on a stack after a jump: see libmcount/survey.h. */
#pragma once

#include "utils/record/stack.h"

struct survey {
	uint64_t start; /* the slot of the entry that follows */
	uint64_t end;   /* 0 unless it is complete */
	uint64_t returns[SURVEYED_RETURNS];
	size_t count;
};

/* False if the note is not one of a survey. */
bool survey_take_note(struct survey *survey, uint64_t word);

/* How many of the first `depth` frames may still be open when an entry with this body and these
 * flags is made. */
size_t survey_live_depth(const struct survey *survey, const struct stack *stack,
			 const struct outlet *outlet, size_t depth, uint32_t body, uint32_t flags);
