/* The one table of keys. The footer and the help are made from it. */
#pragma once

#include "cmds/tui/screen.h"

enum action {
	DO_NOTHING,

	DO_UP,
	DO_DOWN,
	DO_PAGE_UP,
	DO_PAGE_DOWN,
	DO_FIRST,
	DO_LAST,
	DO_CENTER,
	DO_SCROLL_LEFT,
	DO_SCROLL_RIGHT,

	DO_ENTER,
	DO_LEFT,
	DO_RIGHT,
	DO_FOLD_CHILDREN,
	DO_UNFOLD_CHILDREN,
	DO_FOLD_ALL,
	DO_UNFOLD_ALL,
	DO_NEXT_SIBLING,
	DO_PREVIOUS_SIBLING,
	DO_PARENT,
	DO_SLOWEST_CHILD,
	DO_NEXT_STREAM,
	DO_PREVIOUS_STREAM,

	/* In the order of the tabs. */
	DO_GRAPH,
	DO_REPORT,
	DO_REPLAY,
	DO_FLAME,
	DO_INFO,
	DO_NEXT_VIEW,
	DO_PREVIOUS_VIEW,
	DO_BACK,

	/* On the function under the cursor. */
	DO_FUNCTION,
	DO_FUNCTION_IN_REPORT,
	DO_SLOWEST,
	DO_KEEP_FUNCTION,
	DO_DROP_FUNCTION,
	DO_HIDE_FUNCTION,
	DO_DETAILS,
	DO_EDIT,

	DO_SEARCH,
	DO_NEXT_MATCH,
	DO_PREVIOUS_MATCH,
	DO_SORT,
	DO_FIELDS,
	DO_THREAD,
	DO_FILTERS,
	DO_REDRAW,
	DO_HELP,
	DO_QUIT,
};

/* What the footer says of a key. A list of them ends with DO_NOTHING. */
struct hint {
	enum action action;
	const char *key;
	const char *meaning;
};

enum action action_of_key(int code);
/* Appends the lines of the help, for the caller to free. */
void keys_describe(string_vector *lines);
