#include "utils/record/survey.h"

bool survey_take_note(struct survey *survey, uint64_t word)
{
	switch (word_detail(word)) {
	case NOTE_SURVEY_START:
		*survey = (struct survey){.start = word_value(word)};
		return true;
	case NOTE_SURVEY_RETURN:
		if (survey->count < SURVEYED_RETURNS)
			survey->returns[survey->count++] = word_value(word);
		return true;
	case NOTE_SURVEY_END:
		survey->end = word_value(word);
		return true;
	default:
		return false;
	}
}

static bool has_return_in(const struct survey *survey, uint64_t low, uint64_t high)
{
	for (size_t i = 0; i < survey->count; i++) {
		if (survey->returns[i] >= low && survey->returns[i] < high)
			return true;
	}
	return high > survey->end;
}

/* An inlined function has the return address of its host, which lives on. */
static bool has_own_return(uint32_t flags, uint32_t body)
{
	return !(flags & KIND_INLINED) && body != NO_BODY;
}

/* `outer` is the frame that it was called from, or NULL. */
static bool is_dead(const struct survey *survey, const struct frame *frame,
		    const struct frame *outer, const struct call_kind *entry)
{
	if (!(frame->flags & (CALL_PAIRED | CALL_NO_EXIT)))
		return !has_return_in(survey, frame->slot, frame->slot + SURVEY_NOT_A_THUNK);
	if (frame->slot <= survey->start)
		return has_own_return(entry->flags, entry->body);
	if (!outer || !(frame->flags & CALL_PAIRED) || !has_own_return(frame->flags, frame->body))
		return false;

	uint64_t play = outer->flags & KIND_INLINED ? POINTER_PLAY : 0;

	return !has_return_in(survey, frame->slot, outer->slot + play + sizeof(uint64_t));
}

size_t survey_live_depth(const struct survey *survey, const struct stack *stack, size_t depth,
			 const struct call_kind *entry)
{
	if (!survey->end || !depth || entry->flags & CALL_SIGNAL)
		return depth;

	const struct frame *frames = stack->frames.items;
	size_t segment = frames[depth - 1].segment;

	for (size_t i = depth; i > segment && frames[i - 1].slot < survey->end; i--) {
		const struct frame *outer = i - 1 > segment ? &frames[i - 2] : NULL;

		if (is_dead(survey, &frames[i - 1], outer, entry))
			depth = i - 1;
	}
	return depth;
}
