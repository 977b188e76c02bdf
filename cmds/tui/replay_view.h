#pragma once

#include "cmds/tui/browser.h"
#include "utils/analysis/line_format.h"

/* Moves to the call that begins or ends on this line, and unfolds what hides it. */
void replay_view_show_call(struct pane *pane, uint32_t stream, uint64_t line);
/* Turns to a stream that has lines, at the same time as the cursor's. */
void replay_view_show_stream(struct pane *pane, uint32_t stream);

/* Calls look as the options want them. */
void replay_format_init(struct line_format *format, const struct pane *pane);
/* Appends the callers of a line, as many of the innermost as fit in `width`. */
void text_callers(struct text *out, const struct survey *survey, uint32_t stream, uint64_t line,
		  int width);
