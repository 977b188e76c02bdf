#include "cmds/replay/stencils.h"

#include "utils/base/units.h"

/* Apart from the duration, these are the same on all lines of a thread. */
#define STEADY_FIELDS (FIELD_BIT(REPLAY_DURATION) | FIELD_BIT(REPLAY_TID) | FIELD_BIT(REPLAY_TASK))
#define MAX_LETTERS ((size_t)16 << 20)
/* Text is copied in whole blocks of this size, which need no call and few branches. */
#define STENCIL_BLOCK 32
#define RUN_ROOM ((size_t)64 << 10)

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

static inline size_t stencil_index(const struct call_line *line)
{
	return (size_t)line->first->function * LINE_MARK + line->kind;
}

/* Durations from a millisecond on have another unit, and may be coloured. */
static inline bool stencils_suit(const struct call_line *line)
{
	const struct event *first = line->first;
	const struct event *last = line->exit ?: first;

	return line->kind != LINE_MARK && line->repeats == 1 &&
	       !((first->flags | last->flags) & ~EVENT_WEIGHTED) &&
	       !(first->payload_size | last->payload_size) && first->depth <= MAX_INDENT_LEVELS &&
	       (!line->exit || last->duration < NS_PER_MS);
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

static inline char *stencil_copy(const struct stencils *stencils, struct stencil stencil, char *to)
{
	const char *from = stencils->letters.data + stencil.start;
	size_t done = 0;

	do {
		memcpy(to + done, from + done, STENCIL_BLOCK);
		done += STENCIL_BLOCK;
	} while (UNLIKELY(done < stencil.length));
	return to + stencil.length;
}

/* Returns the end of the line, or NULL if it has no stencil or would pass `limit`. */
static ALWAYS_INLINE char *write_line(const struct stencils *stencils, const struct call_line *line,
				      size_t margin, char *start, const char *limit)
{
	size_t index = stencil_index(line);

	if (UNLIKELY(!stencils_suit(line) || index >= stencils->calls.count))
		return NULL;
	const struct stencil call = stencils->calls.items[index];
	size_t indent = margin + (size_t)line->first->depth * INDENT_WIDTH;

	if (UNLIKELY(!call.start ||
		     stencils->fields.length + indent + call.length > (size_t)(limit - start)))
		return NULL;
	char *spaces = stencil_copy(stencils, stencils->fields, start);
	size_t done = 0;

	do {
		memset(spaces + done, ' ', 2 * STENCIL_BLOCK);
		done += 2 * STENCIL_BLOCK;
	} while (UNLIKELY(done < indent));
	if (line->exit && stencils->has_duration)
		write_duration(start + 1, line->exit->duration, "us");
	return stencil_copy(stencils, call, spaces + indent);
}

/* Room for RUN_ROOM bytes, and for the blocks that reach beyond them. */
static char *make_room(struct text *out)
{
	return text_reserve(out, RUN_ROOM + 2 * STENCIL_BLOCK);
}

bool stencils_print(const struct stencils *stencils, const struct call_line *line, size_t margin,
		    struct text *out)
{
	if (!stencils->fields.start)
		return false;
	char *start = make_room(out);
	char *end = write_line(stencils, line, margin, start, start + RUN_ROOM);

	if (end)
		out->length += end - start;
	return end;
}

size_t stencils_print_run(const struct stencils *stencils, const struct event *events, size_t count,
			  size_t margin, struct text *out)
{
	if (!stencils->fields.start)
		return 0;
	const struct stencils own =
		*stencils; /* which the letters that are written cannot change */
	const struct event *event = events;
	char *next = make_room(out);
	const char *limit = next + RUN_ROOM;

	/* What an entry becomes depends on the event after it. */
	while (event + 1 < events + count) {
		size_t taken = 1;
		char *end = NULL;

		if (event->kind == EVENT_EXIT) {
			end = write_line(&own, &(struct call_line){LINE_CLOSE, 0, event, event, 1},
					 margin, next, limit);
		} else if (event->kind == EVENT_ENTRY && event[1].kind == EVENT_EXIT) {
			end = write_line(&own,
					 &(struct call_line){LINE_LEAF, 0, event, event + 1, 1},
					 margin, next, limit);
			taken = 2;
		} else if (event->kind == EVENT_ENTRY && event[1].kind == EVENT_ENTRY) {
			end = write_line(&own, &(struct call_line){LINE_OPEN, 0, event, NULL, 1},
					 margin, next, limit);
		}
		if (UNLIKELY(!end))
			break;
		next = end;
		event += taken;
	}
	out->length = next - out->data;
	return event - events;
}
