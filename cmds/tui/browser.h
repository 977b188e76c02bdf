/* The state that the views share, and the way from one view to another. */
#pragma once

#include "cmds/tui/pane.h"

struct visit {
	struct pane *pane;
	struct place place;
};

/* A part of the top or bottom line that can be clicked. */
struct button {
	struct strip strip;
	enum action action;
};

struct browser {
	const struct options *options;
	const struct reader *reader; /* the command's own */
	struct screen screen;

	struct columns graph_columns;
	struct columns report_columns;
	struct columns replay_columns;
	char *search;        /* or NULL */
	struct text message; /* takes the status line until the next key */
	bool has_losses;
	VECTOR(struct task_sums) tasks; /* from the last survey of all threads */

	struct pane *pane; /* the one that is shown */
	VECTOR(struct visit) history;
	VECTOR(struct pane *) panes;
	VECTOR(struct survey *) surveys;
	VECTOR(struct button) buttons;
	int header_line;
};

/* The views that the top line names, in order. */
#define TAB_COUNT 5
extern const struct pane_kind *const tabs[TAB_COUNT];

void browser_deinit(struct browser *browser);

/* Reads the trace anew, and shows the same view of it, or else `first`. */
MUST_CHECK struct error *browser_read(struct browser *browser, const char *filters, uint32_t thread,
				      const struct pane_kind *first);
/* Shows a view of the current survey, as it was left. `name_id` may be NO_ID. */
struct pane *browser_open(struct browser *browser, const struct pane_kind *kind, uint32_t name_id);
/* Makes the current place one to come back to. */
void browser_remember(struct browser *browser);
/* False if there is nowhere to go. */
bool browser_back(struct browser *browser);

void browser_say(struct browser *browser, const char *format, ...) PRINTF_LIKE(2, 3);
/* Says and destroys the error. Returns false for NULL. */
bool browser_complain(struct browser *browser, struct error *error);

/* In frame.c. The caller refreshes the screen. */
void browser_draw(struct browser *browser);
/* In actions.c. Answers keys until the user quits. */
void browser_run(struct browser *browser);
