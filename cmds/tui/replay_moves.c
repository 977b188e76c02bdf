/* Folding, searching and moving about in the replay view. */
#include "cmds/tui/job.h"
#include "cmds/tui/replay_pane.h"

static struct folds *folds_of(struct pane *pane)
{
	return &((struct replay_pane *)pane)->folds.items[pane->place.scope];
}

struct call_line replay_line(struct pane *pane, uint64_t row)
{
	return line_index_get(pane->survey->lines, pane->place.scope, row);
}

uint64_t replay_partner(struct pane *pane, uint64_t row)
{
	return line_index_partner(pane->survey->lines, pane->place.scope, row);
}

uint64_t replay_opening(struct pane *pane, uint64_t row)
{
	return replay_line(pane, row).kind == LINE_CLOSE ? replay_partner(pane, row) : row;
}

static uint64_t parent_of(struct pane *pane, uint64_t row)
{
	return line_index_parent(pane->survey->lines, pane->place.scope, row);
}

bool replay_has_folds(struct pane *pane)
{
	return folds_of(pane)->ranges.count || folds_of(pane)->singles.count;
}

bool replay_is_folded(struct pane *pane, uint64_t row)
{
	struct call_line line = replay_line(pane, row);

	return line.kind == LINE_OPEN && folds_has(folds_of(pane), row, line.first->depth);
}

static void unfold(struct pane *pane, uint64_t row)
{
	if (replay_is_folded(pane, row))
		folds_set(folds_of(pane), row, false);
}

void replay_reveal(struct pane *pane, uint64_t row)
{
	if (!replay_has_folds(pane))
		return;
	if (replay_opening(pane, row) != row)
		unfold(pane, replay_opening(pane, row));
	while ((row = parent_of(pane, row)) != NO_LINE)
		unfold(pane, row);
}

uint32_t replay_next_stream(const struct pane *pane, uint32_t stream, enum direction direction)
{
	size_t count = pane->survey->reader.trace->streams.count;
	uint64_t next = stream == NO_ID ? NO_ROW : stream;

	for (size_t tried = 0; tried <= count; tried++) {
		next = step_in_list(count, next, direction);
		if (next != NO_ROW && line_index_count(pane->survey->lines, next))
			return next;
	}
	return NO_ID;
}

static void set_folded(struct pane *pane, uint64_t opening, bool is_folded)
{
	if (replay_line(pane, opening).kind != LINE_OPEN)
		return;
	folds_set(folds_of(pane), opening, is_folded);
	pane_go_to(pane, opening);
}

static void fold_below(struct pane *pane, uint64_t opening, bool is_folded, bool all_levels)
{
	uint32_t depth = replay_line(pane, opening).first->depth;
	struct fold_range range = {opening, replay_partner(pane, opening),
				   all_levels ? UINT32_MAX : depth + 1, is_folded};

	vector_push(&folds_of(pane)->ranges, range);
	set_folded(pane, opening, false);
}

/* The line on which it begins, or NO_ROW. Marks count as siblings. */
static uint64_t sibling_of(struct pane *pane, uint64_t opening, enum direction direction)
{
	uint32_t depth = replay_line(pane, opening).first->depth;
	uint64_t count = line_index_count(pane->survey->lines, pane->place.scope);
	uint64_t edge = direction == FORWARD ? replay_partner(pane, opening) : opening;
	uint64_t next = step_in_list(count, edge, direction);

	if (next == NO_ROW || replay_line(pane, next).first->depth != depth)
		return NO_ROW;
	return replay_opening(pane, next);
}

bool replay_act(struct pane *pane, enum action action)
{
	uint64_t row = pane->place.row;
	uint64_t opening = replay_opening(pane, row);
	bool is_open =
		replay_line(pane, opening).kind == LINE_OPEN && !replay_is_folded(pane, opening);

	switch (action) {
	case DO_ENTER:
		set_folded(pane, opening, is_open);
		break;
	case DO_LEFT:
		if (is_open)
			set_folded(pane, opening, true);
		else
			pane_go_to(pane, parent_of(pane, row));
		break;
	case DO_RIGHT:
		if (is_open)
			pane_go_to(pane, opening + (replay_partner(pane, opening) > opening));
		else
			set_folded(pane, opening, false);
		break;
	case DO_FOLD_CHILDREN:
	case DO_UNFOLD_CHILDREN:
		fold_below(pane, opening, action == DO_FOLD_CHILDREN, false);
		break;
	case DO_FOLD_ALL:
	case DO_UNFOLD_ALL:
		fold_below(pane, opening, action == DO_FOLD_ALL, true);
		break;
	case DO_NEXT_SIBLING:
	case DO_PREVIOUS_SIBLING:
		pane_go_to(pane, sibling_of(pane, opening,
					    action == DO_NEXT_SIBLING ? FORWARD : BACKWARD));
		break;
	case DO_PARENT:
		pane_go_to(pane, parent_of(pane, row));
		break;
	case DO_SLOWEST_CHILD:
		pane_go_to(pane, line_index_slowest_child(pane->survey->lines, pane->place.scope,
							  opening));
		break;
	case DO_NEXT_STREAM:
	case DO_PREVIOUS_STREAM:
		replay_view_show_stream(
			pane, replay_next_stream(pane, pane->place.scope,
						 action == DO_NEXT_STREAM ? FORWARD : BACKWARD));
		break;
	default:
		return false;
	}
	return true;
}

struct quest {
	struct pane *pane;
	const char *wanted;
	enum direction direction;
	uint64_t found;
};

/* A closing brace is found by its return value only, or every call would match twice. */
static bool has_wanted_words(void *context, const struct call_line *line)
{
	const struct quest *quest = context;
	struct line_format format = ((struct replay_pane *)quest->pane)->format;
	AUTO_TEXT struct text words = {0};

	format.style.color = false;
	format.style.no_comment = true;
	line_format_call(&format, line, &words);
	return find_words(text_string(&words), quest->wanted);
}

static struct error *find_match(struct job *job)
{
	struct quest *quest = job->context;
	struct pane *pane = quest->pane;
	AUTO_FREE bool *functions = pane_match_functions(pane, quest->wanted);
	const struct line_search search = {
		.functions = functions,
		/* A name is found without loading every page that has a mark. */
		.in_marks = !memchr(functions, true, pane->survey->reader.trace->functions.count),
		.matches_words = has_wanted_words,
		.context = quest,
		.progress = job_progress,
		.progress_context = job,
	};

	quest->found = line_index_search(pane->survey->lines, pane->place.scope, pane->place.row,
					 quest->direction, &search);
	return NULL;
}

bool replay_search(struct pane *pane, const char *wanted, enum direction direction)
{
	struct browser *browser = pane->browser;
	struct quest quest = {pane, wanted, direction, NO_ROW};
	struct job job = {.work = find_match, .context = &quest};

	if (browser_complain(browser, jobs_run(&browser->screen, "Searching", &job, 1)))
		return false;
	pane_go_to(pane, quest.found);
	return quest.found != NO_ROW;
}
