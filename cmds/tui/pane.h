/*
 * A pane is one view of a survey, with a cursor. A view says what its rows are; moving, scrolling
 * and drawing are shared. Rows have ids and no positions, so a view need never count them.
 */
#pragma once

#include "cmds/tui/columns.h"
#include "cmds/tui/keys.h"
#include "cmds/tui/paint.h"
#include "cmds/tui/survey.h"

#define NO_ROW UINT64_MAX
#define GUTTER 1 /* the column of the cursor's mark */

/* Lines of the screen. */
struct area {
	int top;
	int height;
};

/* What going back restores. */
struct place {
	uint64_t row;   /* the cursor's; NO_ROW if there are none */
	uint64_t scope; /* the view's own: a stream, or what is zoomed into */
	int line;       /* of the area, on which the cursor is */
};

/* How the width of the screen is shared between the figures and the names. */
struct split {
	int figures;
	int skip;      /* columns of figures that are scrolled out */
	bool is_cut;   /* the figures do not fit, so it is they that scroll */
	bool has_more; /* to the right */
};

/* A view's own struct begins with this. */
struct pane {
	const struct pane_kind *kind;
	struct browser *browser;
	struct survey *survey;
	uint32_t name_id; /* the function that it is about, or NO_ID */
	struct place place;
	int scroll;

	/* As last drawn. */
	struct area area;
	struct split split;
	VECTOR(uint64_t) shown;
	uint32_t first_level; /* indentation is drawn from this depth */
	uint32_t last_level;  /* to this */
};

typedef uint64_t row_step_fn(struct pane *pane, uint64_t row, enum direction direction);
typedef bool row_test_fn(struct pane *pane, uint64_t row, const void *wanted);

/* Only `step` and `put_row` are needed. */
struct pane_kind {
	const char *name;
	size_t size;
	const struct hint *hints;

	void (*init)(struct pane *pane);
	void (*deinit)(struct pane *pane);
	/* Before it is drawn, for the settings may have changed. */
	void (*update)(struct pane *pane);
	/* Goes to where the cursor is in the same view of another survey. */
	void (*follow)(struct pane *pane, struct pane *other);

	/* The row before or after this one, or NO_ROW. From NO_ROW it is the last or the first. */
	row_step_fn *step;
	/* The figures, a tab, and the part that scrolls sideways. A row without a tab is all that.
	 */
	void (*put_row)(struct pane *pane, uint64_t row, struct text *out);
	void (*put_header)(struct pane *pane, struct text *out);
	void (*put_status)(struct pane *pane, struct text *out);
	uint32_t (*depth)(struct pane *pane, uint64_t row);
	int (*level_width)(void);
	/* The function under the cursor, or NO_ID. */
	uint32_t (*function)(struct pane *pane);

	/* False if the action is left to the browser. */
	bool (*act)(struct pane *pane, enum action action);
	/* Moves to the next match. Without it, the rows' text is searched. */
	bool (*search)(struct pane *pane, const char *wanted, enum direction direction);
	/* What the keys for fields and sorting change. */
	struct columns *(*columns)(struct pane *pane);
	void (*click_header)(struct pane *pane, int x);

	/* For a view that is no list of rows. */
	void (*draw)(struct pane *pane);
	uint64_t (*row_at)(struct pane *pane, int line, int x);
};

extern const struct pane_kind graph_view, report_view, replay_view, flame_view, info_view,
	function_view, slowest_view;

struct pane *pane_create(const struct pane_kind *kind, struct browser *browser,
			 struct survey *survey, uint32_t name_id);
void pane_destroy(struct pane *pane);

/* `header_line` is negative if there is no room for a header. */
void pane_draw(struct pane *pane, int header_line, struct area area);

/* Moves the cursor, and scrolls only if the row is out of sight. Does nothing for NO_ROW. */
void pane_go_to(struct pane *pane, uint64_t row);
/* False for an action that is not about moving. */
bool pane_move(struct pane *pane, enum action action);
void pane_wheel(struct pane *pane, enum direction direction);
/* NO_ROW if nothing is there. */
uint64_t pane_row_at(struct pane *pane, int y, int x);
bool pane_search(struct pane *pane, const char *wanted, enum direction direction);
/* Goes to the next row that passes the test, wrapping around. False if there is none. */
bool pane_find_row(struct pane *pane, row_step_fn *step, enum direction direction,
		   row_test_fn *test, const void *wanted);
uint32_t pane_function(struct pane *pane);

/* The `step` of a view whose rows count from 0. */
uint64_t step_in_list(size_t count, uint64_t row, enum direction direction);
/* Appends a row's depth if its indentation cannot show it. Returns the levels to draw. */
uint32_t pane_put_depth(const struct pane *pane, uint32_t depth, struct text *out);
/* Appends the name, and under --srcline where it is defined. */
void pane_put_name(const struct pane *pane, uint32_t function, struct text *out);
/* By function, whether its name has the words. The caller frees the array. */
bool *pane_match_functions(const struct pane *pane, const char *wanted);
