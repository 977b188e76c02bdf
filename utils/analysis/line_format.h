/* The text of a replay's lines. Nothing here writes a newline or prints. */
#pragma once

#include "utils/analysis/call_line.h"
#include "utils/analysis/fields.h"

enum replay_field {
	REPLAY_DURATION,
	REPLAY_TID,
	REPLAY_ADDRESS,
	REPLAY_TIME,
	REPLAY_DELTA,
	REPLAY_ELAPSED,
	REPLAY_TASK,
	REPLAY_MODULE,
	REPLAY_FIELDS,
};

#define REPLAY_DEFAULTS (FIELD_BIT(REPLAY_DURATION) | FIELD_BIT(REPLAY_TID))

extern const struct field_set replay_fields;

struct line_style {
	uint32_t fields;
	bool color;
	bool no_comment;
	bool no_args;
	bool arg_names;
	bool libname;
	bool srcline;
};

struct line_format {
	const struct reader *reader;
	struct line_style style;
	struct value_printer *values;
	struct field tid_field; /* as wide as the trace's ids need */
	uint32_t tid_thread;    /* whose cell `tid_cell` holds */
	struct text tid_cell;
};

void line_format_init(struct line_format *format, const struct reader *reader,
		      struct line_style style);
void line_format_deinit(struct line_format *format);

/* `# DURATION     TID     FUNCTION`, or nothing if there are no fields. */
void line_format_header(const struct line_format *format, struct text *out);
/* The fields and the bar after them. `delta` is the time since the thread's last line, or NO_VALUE.
 */
void line_format_fields(struct line_format *format, const struct call_line *line, uint64_t delta,
			struct text *out);
/* The same for a line that is no event: `label` stands for the duration. `thread` may be NO_ID. */
void line_format_note_fields(struct line_format *format, const char *label, uint32_t thread,
			     struct text *out);
/* What follows the indentation: `name(5) {`, `} = 120;` and their comments. */
void line_format_call(const struct line_format *format, const struct call_line *line,
		      struct text *out);
void line_format_comment(const struct line_format *format, struct text *out, const char *words, ...)
	PRINTF_LIKE(3, 4);

/*
 * Past this many levels indentation starts over, after a marker such as `[+2048] ` for the levels
 * left out. The function appends the marker, if any, and returns the number of levels to draw.
 */
#define MAX_INDENT_LEVELS 1024
size_t text_deep_marker(struct text *out, size_t levels);
