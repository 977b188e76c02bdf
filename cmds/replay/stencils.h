/*
 * The fast way to print a line. Most lines differ from an earlier one only in their duration and
 * their indentation, so the rest is formatted once and then copied.
 */
#pragma once

#include "utils/analysis/line_format.h"
#include "utils/base/units.h"

#define INDENT_WIDTH 2
/* Text is copied in whole blocks of this size, which need no call and few branches. */
#define STENCIL_BLOCK 64

/* A piece of `letters`. */
struct stencil {
	uint32_t start; /* 0 if it has not been cut */
	uint32_t length;
};

/* All zeros has no stencils. */
struct stencils {
	struct text letters;
	VECTOR(struct stencil) calls; /* by function and line kind */
	struct stencil fields;        /* of the current thread, with no duration */
	VECTOR(struct stencil) fields_by_thread;
	bool has_duration;
};

void stencils_deinit(struct stencils *stencils);
/* Cuts the stencils for lines like this one, if its style and its events allow any. */
void stencils_learn(struct stencils *stencils, struct line_format *format,
		    const struct call_line *line);
/* Makes the next lines those of this thread. */
void stencils_set_thread(struct stencils *stencils, uint32_t thread);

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
	       last->duration < NS_PER_MS;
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

/* Appends the line and its newline. False, with nothing appended, if there is no stencil for it. */
static inline bool stencils_print(const struct stencils *stencils, const struct call_line *line,
				  size_t margin, struct text *out)
{
	size_t index = stencil_index(line);

	if (index >= stencils->calls.count || !stencils_suit(line))
		return false;
	const struct stencil call = stencils->calls.items[index];
	const struct stencil fields = stencils->fields;
	size_t indent = margin + (size_t)line->first->depth * INDENT_WIDTH;

	if (UNLIKELY(!call.start || !fields.start))
		return false;
	size_t length = fields.length + indent + call.length;
	char *start = text_reserve(out, length + STENCIL_BLOCK);
	char *spaces = stencil_copy(stencils, fields, start);

	for (size_t done = 0; done < indent; done += STENCIL_BLOCK)
		memset(spaces + done, ' ', STENCIL_BLOCK);
	stencil_copy(stencils, call, spaces + indent);
	if (line->exit && stencils->has_duration)
		write_duration(start + 1, line->exit->duration, "us");
	out->length += length;
	return true;
}
