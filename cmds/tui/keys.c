#include "cmds/tui/keys.h"

#include "cmds/tui/paint.h"

#define MAX_CODES 4
#define FIRST_ON_THE_RIGHT DO_UP /* where the help has two columns */

/* A row without a label shares the help of the one before it; one without an action is a heading.
 */
static const struct binding {
	enum action action;
	int codes[MAX_CODES];
	const char *label;
	const char *meaning;
} bindings[] = {
	{.meaning = "Views"},
	{DO_GRAPH, {'1', 'G'}, "1 G", "call graph"},
	{DO_REPORT, {'2', 'R'}, "2 R", "report"},
	{DO_REPLAY, {'3'}, "3", "replay: the calls in order"},
	{DO_FLAME, {'4'}, "4", "flame graph"},
	{DO_INFO, {'5', 'I'}, "5 I", "info and warnings"},
	{DO_NEXT_VIEW, {'\t'}, "Tab", "next view (Shift: previous)"},
	{DO_PREVIOUS_VIEW, {KEY_BTAB}, NULL, NULL},
	{DO_BACK, {KEY_ESCAPE, KEY_BACKSPACE, 'b'}, "Esc b", "go back (also Backspace)"},

	{.meaning = "This function"},
	{DO_FUNCTION, {'g'}, "g", "its callers and callees"},
	{DO_SLOWEST, {'L'}, "L", "its slowest calls"},
	{DO_FUNCTION_IN_REPORT, {'r'}, "r", "its row in the report"},
	{DO_EDIT, {'O'}, "O", "its source, in $EDITOR"},
	{DO_DETAILS, {'v'}, "v", "its full name and place"},
	{DO_KEEP_FUNCTION, {'+'}, "+", "keep only it (-F)"},
	{DO_DROP_FUNCTION, {'-'}, "-", "drop it and its callees (-N)"},
	{DO_HIDE_FUNCTION, {'H'}, "H", "hide it (-H)"},

	{.meaning = "Choosing"},
	{DO_FILTERS, {'F', ':'}, "F", "edit the filters: -F -N -t ..."},
	{DO_THREAD, {'t', 'S'}, "t S", "choose a thread"},
	{DO_SORT, {'s'}, "s", "sort by the next column"},
	{DO_FIELDS, {'f'}, "f", "choose the fields"},

	{.meaning = "Moving"},
	{DO_UP, {KEY_UP, 'k'}, "k j", "up, down (also the arrows)"},
	{DO_DOWN, {KEY_DOWN, 'j'}, NULL, NULL},
	{DO_PAGE_UP, {KEY_PPAGE, KEY_CONTROL('b')}, "PgUp PgDn", "by a page"},
	{DO_PAGE_DOWN, {KEY_NPAGE, KEY_CONTROL('f')}, NULL, NULL},
	{DO_FIRST, {KEY_HOME}, "Home End", "first, last row"},
	{DO_LAST, {KEY_END}, NULL, NULL},
	{DO_NEXT_SIBLING, {'n'}, "n p", "next, previous sibling"},
	{DO_PREVIOUS_SIBLING, {'p'}, NULL, NULL},
	{DO_PARENT, {'u'}, "u", "parent"},
	{DO_SLOWEST_CHILD, {'l'}, "l", "slowest child"},
	{DO_SEARCH, {'/'}, "/", "search"},
	{DO_NEXT_MATCH, {'N', '>'}, "N > P <", "next, previous match"},
	{DO_PREVIOUS_MATCH, {'P', '<'}, NULL, NULL},
	{DO_NEXT_STREAM, {']'}, "] [", "next, previous thread"},
	{DO_PREVIOUS_STREAM, {'['}, NULL, NULL},
	{DO_CENTER, {'z'}, "z", "centre the row"},
	{DO_SCROLL_LEFT, {',', KEY_SLEFT}, ", .", "scroll sideways"},
	{DO_SCROLL_RIGHT, {'.', KEY_SRIGHT}, NULL, NULL},

	{.meaning = "Folding"},
	{DO_ENTER, {KEY_ENTER, ' '}, "Enter", "fold, unfold, open or zoom"},
	{DO_LEFT, {KEY_LEFT}, "Left Right", "fold, unfold"},
	{DO_RIGHT, {KEY_RIGHT}, NULL, NULL},
	{DO_FOLD_CHILDREN, {'c'}, "c e", "fold, unfold the children"},
	{DO_UNFOLD_CHILDREN, {'e'}, NULL, NULL},
	{DO_FOLD_ALL, {'C'}, "C E", "the same for all below"},
	{DO_UNFOLD_ALL, {'E'}, NULL, NULL},

	{.meaning = "Other"},
	{DO_REDRAW, {KEY_CONTROL('l')}, "Ctrl-L", "redraw"},
	{DO_HELP, {'?', 'h', KEY_F(1)}, "? h", "this help"},
	{DO_QUIT, {'q', KEY_CLOSED}, "q", "quit, or stop a reading"},
};

enum action action_of_key(int code)
{
	for (size_t i = 0; i < ARRAY_SIZE(bindings); i++)
		for (size_t j = 0; j < MAX_CODES && bindings[i].codes[j]; j++)
			if (bindings[i].codes[j] == code)
				return bindings[i].action;
	return DO_NOTHING;
}

static void describe_in_one_column(string_vector *lines, size_t *middle)
{
	int label_width = 5;

	for (const struct binding *row = bindings; row < bindings + ARRAY_SIZE(bindings); row++) {
		if (!row->action && row[1].action == FIRST_ON_THE_RIGHT) {
			*middle = lines->count;
			label_width = 10;
		}
		if (!row->action)
			vector_push(lines, xasprintf(COLOR_BOLD "%s" COLOR_RESET, row->meaning));
		else if (row->label)
			vector_push(lines, xasprintf(COLOR_CYAN "%-*s" COLOR_RESET " %s",
						     label_width, row->label, row->meaning));
	}
}

void keys_describe(string_vector *lines)
{
	const int left_width = 38;
	string_vector all = {0};
	size_t middle = 0;

	describe_in_one_column(&all, &middle);
	if (COLS < 2 * left_width + 4) {
		*lines = all;
		return;
	}
	for (size_t i = 0; i < MAX(middle, all.count - middle); i++) {
		const char *left = i < middle ? all.items[i] : "";
		const char *right = middle + i < all.count ? all.items[middle + i] : "";
		int gap = left_width - paint_width(left, strlen(left));

		vector_push(lines, xasprintf("%s%*s%s", left, gap, "", right));
	}
	string_vector_deinit(&all);
}
