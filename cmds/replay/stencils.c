#include "cmds/replay/stencils.h"

/* Apart from the duration, these are the same on all lines of a thread. */
#define STEADY_FIELDS (FIELD_BIT(REPLAY_DURATION) | FIELD_BIT(REPLAY_TID) | FIELD_BIT(REPLAY_TASK))
#define MAX_LETTERS ((size_t)16 << 20)

void stencils_deinit(struct stencils *stencils)
{
	text_deinit(&stencils->letters);
	vector_deinit(&stencils->calls);
	vector_deinit(&stencils->fields_by_thread);
}

void stencils_set_thread(struct stencils *stencils, uint32_t thread)
{
	vector_extend_to(&stencils->fields_by_thread, (size_t)thread + 1);
	stencils->fields = stencils->fields_by_thread.items[thread];
}

/* What was appended since `start`, with room after it for a whole block to be read. */
static struct stencil cut(struct text *letters, size_t start)
{
	memset(text_reserve(letters, STENCIL_BLOCK), ' ', STENCIL_BLOCK);
	return (struct stencil){start, letters->length - start};
}

static void learn_fields(struct stencils *stencils, struct line_format *format,
			 const struct event *event)
{
	const struct call_line timeless = {.kind = LINE_OPEN, .first = event};
	size_t start = stencils->letters.length;

	line_format_fields(format, &timeless, NO_VALUE, &stencils->letters);
	stencils->fields = cut(&stencils->letters, start);
	stencils->fields_by_thread.items[event->thread] = stencils->fields;
	stencils->has_duration = format->style.fields & FIELD_BIT(REPLAY_DURATION);
}

void stencils_learn(struct stencils *stencils, struct line_format *format,
		    const struct call_line *line)
{
	struct text *letters = &stencils->letters;
	size_t index = stencil_index(line);

	if (format->style.fields & ~STEADY_FIELDS || letters->length > MAX_LETTERS ||
	    !stencils_suit(line))
		return;
	if (!letters->length)
		text_putc(letters, ' ');
	if (!stencils->fields.start)
		learn_fields(stencils, format, line->first);
	vector_extend_to(&stencils->calls, index + 1);
	if (stencils->calls.items[index].start)
		return;
	size_t start = letters->length;

	line_format_call(format, line, letters);
	text_putc(letters, '\n');
	stencils->calls.items[index] = cut(letters, start);
}
