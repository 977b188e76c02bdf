/* What the replay view's two files share: one draws it, and the other moves about in it. */
#pragma once

#include "cmds/tui/folds.h"
#include "cmds/tui/replay_view.h"

struct replay_pane {
	struct pane pane;
	struct line_format format;
	VECTOR(struct folds) folds; /* by stream */
};

struct call_line replay_line(struct pane *pane, uint64_t row);
uint64_t replay_partner(struct pane *pane, uint64_t row);
/* For a closing brace the line that opened it; otherwise the line itself. */
uint64_t replay_opening(struct pane *pane, uint64_t row);

bool replay_has_folds(struct pane *pane);
bool replay_is_folded(struct pane *pane, uint64_t row);
void replay_reveal(struct pane *pane, uint64_t row);

/* The next one that has lines, going round. NO_ID if none has, and to ask for the first. */
uint32_t replay_next_stream(const struct pane *pane, uint32_t stream, enum direction direction);

bool replay_act(struct pane *pane, enum action action);
bool replay_search(struct pane *pane, const char *wanted, enum direction direction);
