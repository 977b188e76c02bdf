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

/* True if a slot in this range may hold the frame's return address. */
static bool has_return_in(const struct survey *survey, const struct frame *frame, uint64_t end)
{
	uint64_t lowest = survey_return(frame->slot, frame->caller);

	for (size_t i = 0; i < survey->count; i++) {
		uint64_t found = survey->returns[i];

		if (found >= lowest && found < survey_return(end, 0) &&
		    !((found ^ lowest) & CALLER_LOW_BITS))
			return true;
	}
	return end > survey->end;
}

/* An inlined function has the return address of its host, which lives on. */
static bool has_own_return(uint32_t flags, uint32_t body)
{
	return !(flags & CALL_INLINED) && body != NO_BODY;
}

/* `outer` is the frame that it was called from, or NULL. */
static bool is_dead(const struct survey *survey, const struct frame *frame,
		    const struct frame *outer, bool has_entry_own_return)
{
	if (!(frame->flags & SITE_PAIRED))
		return !has_return_in(survey, frame, frame->slot + sizeof(uint64_t));
	if (frame->slot <= survey->start)
		return has_entry_own_return;
	if (!outer || !has_own_return(frame->flags, frame->body))
		return false;

	uint64_t play = outer->flags & CALL_INLINED ? POINTER_PLAY : 0;

	return !has_return_in(survey, frame, outer->slot + play + sizeof(uint64_t));
}

size_t survey_live_depth(const struct survey *survey, const struct stack *stack,
			 const struct outlet *outlet, size_t depth, uint32_t body, uint32_t flags)
{
	if (!survey->end || !depth || flags & CALL_SIGNAL)
		return depth;

	const struct frame *frames = stack->frames.items;
	size_t segment = frames[depth - 1].segment;

	for (size_t i = depth; i > segment && frames[i - 1].slot < survey->end; i--) {
		const struct frame *outer = i - 1 > segment ? &frames[i - 2] : NULL;

		/* One that has returned unseen says nothing of the calls that were put under it. */
		if (i < depth && stack_may_have_returned(stack, outlet, i))
			continue;
		if (is_dead(survey, &frames[i - 1], outer, has_own_return(flags, body)))
			depth = i - 1;
	}
	return depth;
}
