#include "cmds/tui/browser.h"

#include "utils/base/escape.h"

#define MAX_VISITS 100
#define MAX_SURVEYS 3

const struct pane_kind *const tabs[TAB_COUNT] = {&graph_view, &report_view, &replay_view,
						 &flame_view, &info_view};

/* A tab keeps its folds and its cursor for as long as its survey is in use. */
static bool keeps_alive(const struct pane *visited, const struct pane *pane)
{
	return visited == pane ||
	       (visited && visited->survey == pane->survey && pane->name_id == NO_ID);
}

static bool is_reachable(const struct browser *browser, const struct pane *pane)
{
	vector_for_each(visit, &browser->history)
		if (keeps_alive(visit->pane, pane))
			return true;
	return keeps_alive(browser->pane, pane);
}

static bool has_pane(const struct browser *browser, const struct survey *survey)
{
	vector_for_each(pane, &browser->panes)
		if ((*pane)->survey == survey)
			return true;
	return false;
}

static void free_unreachable(struct browser *browser)
{
	size_t kept = 0;

	vector_for_each(pane, &browser->panes) {
		if (is_reachable(browser, *pane))
			browser->panes.items[kept++] = *pane;
		else
			pane_destroy(*pane);
	}
	browser->panes.count = kept;
	kept = 0;
	vector_for_each(survey, &browser->surveys) {
		if (!has_pane(browser, *survey)) {
			survey_destroy(*survey);
			continue;
		}
		if (*survey != browser->pane->survey)
			line_index_trim((*survey)->lines);
		browser->surveys.items[kept++] = *survey;
	}
	browser->surveys.count = kept;
}

static void show(struct browser *browser, struct pane *pane)
{
	browser->pane = pane;
	free_unreachable(browser);
	while (browser->history.count > MAX_VISITS || browser->surveys.count > MAX_SURVEYS) {
		struct visit *oldest = browser->history.items;

		memmove(oldest, oldest + 1, --browser->history.count * sizeof(*oldest));
		free_unreachable(browser);
	}
}

void browser_deinit(struct browser *browser)
{
	browser->history.count = 0;
	show(browser, NULL);
	vector_deinit(&browser->history);
	vector_deinit(&browser->panes);
	vector_deinit(&browser->surveys);
	vector_deinit(&browser->buttons);
	vector_deinit(&browser->tasks);
	text_deinit(&browser->message);
	free(browser->search);
}

void browser_remember(struct browser *browser)
{
	if (browser->pane)
		*vector_add(&browser->history) =
			(struct visit){browser->pane, browser->pane->place};
}

bool browser_back(struct browser *browser)
{
	if (!browser->history.count)
		return false;
	struct visit visit = browser->history.items[--browser->history.count];

	visit.pane->place = visit.place;
	show(browser, visit.pane);
	return true;
}

static struct pane *pane_of(struct browser *browser, const struct pane_kind *kind,
			    struct survey *survey, uint32_t name_id)
{
	vector_for_each(pane, &browser->panes)
		if ((*pane)->kind == kind && (*pane)->survey == survey &&
		    (*pane)->name_id == name_id)
			return *pane;
	vector_push(&browser->panes, pane_create(kind, browser, survey, name_id));
	return *vector_last(&browser->panes);
}

struct pane *browser_open(struct browser *browser, const struct pane_kind *kind, uint32_t name_id)
{
	struct pane *pane = pane_of(browser, kind, browser->pane->survey, name_id);

	if (pane != browser->pane) {
		browser_remember(browser);
		show(browser, pane);
	}
	return pane;
}

/* The first of the warnings. The info view has them all. */
static void warn(struct browser *browser, const struct survey *survey)
{
	string_vector losses = {0};
	string_vector caveats = {0};

	trace_describe_losses(survey->reader.trace, &losses);
	trace_describe_caveats(survey->reader.trace, &caveats);
	if (survey->warnings.count)
		browser_say(browser, "warning: %s", survey->warnings.items[0]);
	else if (caveats.count && !browser->pane)
		browser_say(browser, "warning: %s", caveats.items[0]);
	browser->has_losses = losses.count;
	string_vector_deinit(&losses);
	string_vector_deinit(&caveats);
}

static void keep_tasks(struct browser *browser, const struct survey *survey)
{
	if (survey->thread != NO_ID)
		return;
	browser->tasks.count = 0;
	vector_for_each(task, &survey->tasks.tasks)
		vector_push(&browser->tasks, *task);
}

struct error *browser_read(struct browser *browser, const char *filters, uint32_t thread,
			   const struct pane_kind *first)
{
	const struct survey_request request = {
		.options = browser->options,
		.model = browser->reader,
		.filters = filters,
		.thread = thread,
		.details = columns_needs(&browser->report_columns),
	};
	struct pane *old = browser->pane;
	struct survey *survey;

	TRY(survey_create(&browser->screen, &request, &survey));
	vector_push(&browser->surveys, survey);
	warn(browser, survey);
	keep_tasks(browser, survey);

	struct pane *pane =
		pane_of(browser, old ? old->kind : first, survey, old ? old->name_id : NO_ID);

	if (old && pane->kind->follow && old->place.row != NO_ROW && pane->place.row != NO_ROW)
		pane->kind->follow(pane, old);
	browser_remember(browser);
	show(browser, pane);
	return NULL;
}

void browser_say(struct browser *browser, const char *format, ...)
{
	AUTO_TEXT struct text words = {0};
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&words, format, arguments);
	va_end(arguments);
	browser->message.length = 0;
	text_escape(&browser->message, words.data, words.length, 0);
}

bool browser_complain(struct browser *browser, struct error *error)
{
	bool has_failed = error;

	if (error)
		browser_say(browser, "%s",
			    error->code == ERROR_CANCELLED ? "Stopped" : error->message);
	error_destroy(error);
	return has_failed;
}
