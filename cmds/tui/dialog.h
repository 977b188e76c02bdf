/* Boxes and prompts that take the keys until they are answered. */
#pragma once

#include "cmds/tui/browser.h"

struct menu {
	const char *title;
	const char *hint;
	string_vector lines;
	bool has_cursor; /* without one, it is a text to scroll through */
	size_t cursor;
	size_t top;
};

/* Returns KEY_ENTER or ' ' for the line under the cursor, or KEY_ESCAPE. A click is a ' '. */
int menu_run(struct menu *menu, struct browser *browser);

/* Lets the user edit the line. False if it was abandoned. */
bool prompt_run(struct browser *browser, const char *label, struct text *line);
