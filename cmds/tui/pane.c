/* Moves about in a pane. */
#include "cmds/tui/pane.h"

#include "cmds/tui/browser.h"
#include "utils/analysis/functions.h"

#define WHEEL_ROWS 3

struct pane *pane_create(const struct pane_kind *kind, struct browser *browser,
			 struct survey *survey, uint32_t name_id)
{
	struct pane *pane = xcalloc(1, kind->size);

	*pane = (struct pane){
		.kind = kind, .browser = browser, .survey = survey, .name_id = name_id};
	pane->place.row = NO_ROW;
	if (kind->init)
		kind->init(pane);
	if (kind->update)
		kind->update(pane);
	pane->place.row = kind->step(pane, NO_ROW, FORWARD);
	return pane;
}

void pane_destroy(struct pane *pane)
{
	if (pane->kind->deinit)
		pane->kind->deinit(pane);
	vector_deinit(&pane->shown);
	free(pane);
}

void pane_go_to(struct pane *pane, uint64_t row)
{
	if (row == NO_ROW)
		return;
	pane->place.row = row;
	pane->place.line = LINES / 3;
	vector_for_each(shown, &pane->shown)
		if (*shown == row)
			pane->place.line = (int)(shown - pane->shown.items);
}

/* The cursor keeps its line, so the rows scroll. Returns how far it came. */
static int travel(struct pane *pane, int rows, enum direction direction)
{
	int done = 0;

	for (; done < rows && pane->place.row != NO_ROW; done++) {
		uint64_t next = pane->kind->step(pane, pane->place.row, direction);

		if (next == NO_ROW)
			break;
		pane->place.row = next;
	}
	return done;
}

bool pane_move(struct pane *pane, enum action action)
{
	int page = MAX(pane->area.height - 1, 1);
	int sideways = MAX(COLS / 4, 1);

	switch (action) {
	case DO_UP:
		pane->place.line -= travel(pane, 1, BACKWARD);
		break;
	case DO_DOWN:
		pane->place.line += travel(pane, 1, FORWARD);
		break;
	case DO_PAGE_UP:
		travel(pane, page, BACKWARD);
		break;
	case DO_PAGE_DOWN:
		travel(pane, page, FORWARD);
		break;
	case DO_FIRST:
		pane_go_to(pane, pane->kind->step(pane, NO_ROW, FORWARD));
		break;
	case DO_LAST:
		pane_go_to(pane, pane->kind->step(pane, NO_ROW, BACKWARD));
		break;
	case DO_CENTER:
		pane->place.line = pane->area.height / 2;
		break;
	case DO_LEFT:
	case DO_SCROLL_LEFT:
		pane->scroll = MAX(pane->scroll - sideways, 0);
		break;
	case DO_RIGHT:
	case DO_SCROLL_RIGHT:
		pane->scroll += pane->split.has_more ? sideways : 0;
		break;
	default:
		return false;
	}
	return true;
}

void pane_wheel(struct pane *pane, enum direction direction)
{
	travel(pane, WHEEL_ROWS, direction);
}

uint64_t pane_row_at(struct pane *pane, int y, int x)
{
	int line = y - pane->area.top;

	if (line < 0 || line >= pane->area.height)
		return NO_ROW;
	if (pane->kind->row_at)
		return pane->kind->row_at(pane, line, x);
	return (size_t)line < pane->shown.count ? pane->shown.items[line] : NO_ROW;
}

static bool row_has(struct pane *pane, uint64_t row, const void *wanted)
{
	AUTO_TEXT struct text styled = {0};
	AUTO_TEXT struct text plain = {0};

	pane->kind->put_row(pane, row, &styled);
	text_without_colors(&plain, strchr(text_string(&styled), '\t') ?: text_string(&styled));
	return find_words(text_string(&plain), wanted);
}

bool pane_find_row(struct pane *pane, row_step_fn *step, enum direction direction,
		   row_test_fn *test, const void *wanted)
{
	uint64_t row = pane->place.row;

	do {
		row = step(pane, row, direction);
		if (row != NO_ROW && test(pane, row, wanted)) {
			pane_go_to(pane, row);
			return true;
		}
	} while (row != pane->place.row);
	return false;
}

bool pane_search(struct pane *pane, const char *wanted, enum direction direction)
{
	if (pane->place.row == NO_ROW)
		return false;
	if (pane->kind->search)
		return pane->kind->search(pane, wanted, direction);
	return pane_find_row(pane, pane->kind->step, direction, row_has, wanted);
}

uint32_t pane_function(struct pane *pane)
{
	return pane->kind->function && pane->place.row != NO_ROW ? pane->kind->function(pane)
								 : NO_ID;
}

uint64_t step_in_list(size_t count, uint64_t row, enum direction direction)
{
	uint64_t next = (row == NO_ROW && direction == BACKWARD ? count : row) + direction;

	return next < count ? next : NO_ROW;
}

void pane_put_name(const struct pane *pane, uint32_t function, struct text *out)
{
	const struct trace *trace = pane->survey->reader.trace;

	if (function == NO_ID) {
		text_puts(out, trace_program_name(trace));
		return;
	}
	text_puts(out, trace->functions.items[function].name);
	text_puts(out, partial_mark(&trace->functions.items[function]));
	if (pane->browser->options->srcline)
		text_location(out, COLOR_GRAY " [", &trace->functions.items[function],
			      "]" COLOR_RESET);
}

bool *pane_match_functions(const struct pane *pane, const char *wanted)
{
	const struct trace *trace = pane->survey->reader.trace;
	bool *matches = xcalloc(trace->functions.count + 1, sizeof(*matches));

	for (size_t i = 0; i < trace->functions.count; i++)
		matches[i] = find_words(trace->functions.items[i].name, wanted);
	return matches;
}
