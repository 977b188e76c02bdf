/* A row for each function. A row's id is its function's, which sorting does not change. */
#include "cmds/tui/report_view.h"

#include "cmds/report/report.h"

struct report_pane {
	struct pane pane;
	struct column_layout layout;
	struct sort_keys keys; /* by which the table is sorted */
	uint32_t *positions;   /* by function: its row or else a namesake's, or NO_ID */
};

static const struct table_row *row_of(struct pane *pane, uint64_t row)
{
	return &pane->survey->table.rows.items[((struct report_pane *)pane)->positions[row]];
}

static void init(struct pane *pane)
{
	struct report_pane *view = (struct report_pane *)pane;

	view->positions =
		xcalloc(pane->survey->reader.trace->functions.count + 1, sizeof(*view->positions));
	view->layout.columns = &pane->browser->report_columns;
	view->layout.glyphs = pane->browser->screen.glyphs;
}

static void deinit(struct pane *pane)
{
	free(((struct report_pane *)pane)->positions);
}

static uint32_t function_at(const struct pane *pane, size_t position)
{
	const struct survey *survey = pane->survey;

	return survey->table.rows.items[position].function - survey->reader.trace->functions.items;
}

static void find_positions(struct report_pane *view)
{
	const struct trace *trace = view->pane.survey->reader.trace;
	const struct table *table = &view->pane.survey->table;
	AUTO_FREE uint32_t *by_name = xcalloc(trace->names.count + 1, sizeof(*by_name));

	memset(by_name, 0xff, trace->names.count * sizeof(*by_name));
	for (size_t i = table->rows.count; i--;)
		by_name[table->rows.items[i].function->name_id] = i;
	for (size_t id = 0; id < trace->functions.count; id++)
		view->positions[id] = by_name[trace->functions.items[id].name_id];
	for (size_t i = 0; i < table->rows.count; i++)
		view->positions[function_at(&view->pane, i)] = i;
}

static void arrange(struct report_pane *view)
{
	struct table *table = &view->pane.survey->table;
	uint64_t *largest = view->layout.largest;

	view->keys = view->layout.columns->keys;
	table_sort(table, &view->keys);
	find_positions(view);
	vector_for_each(row, &table->rows) {
		largest[REPORT_MODULE] = MAX(largest[REPORT_MODULE], strlen(row->module));
		for (unsigned int i = 0; i < table->fields->count; i++)
			if (row->values[i] != NO_VALUE)
				largest[i] = MAX(largest[i], row->values[i]);
	}
}

/* Fields such as percentiles take another reading. If that fails or is stopped, they are given up.
 */
static void read_missing_fields(struct pane *pane, struct columns *columns)
{
	struct survey *survey = pane->survey;
	uint32_t fields = columns->chosen | columns->keys.fields;
	struct error *error = report_require_fields(fields, survey->reader.trace)
				      ?: survey_read_details(survey, &pane->browser->screen,
							     columns_needs(columns));

	if (!browser_complain(pane->browser, error))
		return;
	fields_for_each(i, fields) {
		if (!(columns->set->fields[i].needs & ~survey->details))
			continue;
		columns->chosen &= ~FIELD_BIT(i);
		if (columns->keys.fields & FIELD_BIT(i))
			columns_sort_by(columns, REPORT_TOTAL);
	}
	/* Namesakes that could not be merged again must be told apart. */
	if (survey->details & STATS_APART)
		columns->chosen |= FIELD_BIT(REPORT_ADDRESS);
}

static void update(struct pane *pane)
{
	struct report_pane *view = (struct report_pane *)pane;
	struct columns *columns = &pane->browser->report_columns;
	bool is_lacking = !survey_has_details(pane->survey, columns_needs(columns));

	if (is_lacking)
		read_missing_fields(pane, columns);
	if (is_lacking || memcmp(&view->keys, &columns->keys, sizeof(view->keys)) != 0)
		arrange(view);
	if (pane->place.row != NO_ROW)
		pane->place.row = function_at(pane, view->positions[pane->place.row]);
}

void report_view_select(struct pane *pane, uint32_t function)
{
	uint32_t position = ((struct report_pane *)pane)->positions[function];

	if (position != NO_ID)
		pane_go_to(pane, function_at(pane, position));
}

static void follow(struct pane *pane, struct pane *other)
{
	report_view_select(pane, other->place.row);
}

static uint64_t step(struct pane *pane, uint64_t row, enum direction direction)
{
	const struct table *table = &pane->survey->table;
	uint64_t position = row == NO_ROW ? NO_ROW : ((struct report_pane *)pane)->positions[row];

	position = step_in_list(table->rows.count, position, direction);
	return position == NO_ROW ? NO_ROW : function_at(pane, position);
}

/* The bars show self time when the rows are sorted by it, or when it alone is shown. */
static bool shares_self(const struct pane *pane)
{
	const struct columns *columns = &pane->browser->report_columns;
	uint32_t times = columns->chosen & (FIELD_BIT(REPORT_TOTAL) | FIELD_BIT(REPORT_SELF));

	return columns->keys.keys[0] == REPORT_SELF || times == FIELD_BIT(REPORT_SELF);
}

static void put_row(struct pane *pane, uint64_t row, struct text *out)
{
	const uint64_t *values = row_of(pane, row)->values;

	columns_put_values(&((struct report_pane *)pane)->layout, values, row_of(pane, row)->module,
			   values[shares_self(pane) ? REPORT_SELF : REPORT_TOTAL],
			   survey_total(pane->survey), out);
	pane_put_name(pane, row, out);
}

static void put_header(struct pane *pane, struct text *out)
{
	const struct report_pane *view = (struct report_pane *)pane;

	columns_put_titles(&view->layout, shares_self(pane) ? "SELF" : "", out);
	columns_put_name_title(&view->layout, out);
}

static void put_status(struct pane *pane, struct text *out)
{
	const struct table *table = &pane->survey->table;
	const struct table_row *row = row_of(pane, pane->place.row);

	text_printf(out, "%td of %zu: " COLOR_BOLD "%s%s" COLOR_RESET, row - table->rows.items + 1,
		    table->rows.count, row->name, partial_mark(row->function));
}

static uint32_t function(struct pane *pane)
{
	return pane->place.row;
}

static void go_to_top_of_new_order(struct pane *pane)
{
	update(pane);
	pane_move(pane, DO_FIRST);
}

static bool act(struct pane *pane, enum action action)
{
	struct columns *columns = &pane->browser->report_columns;

	if (action == DO_ENTER) {
		browser_open(pane->browser, &function_view,
			     row_of(pane, pane->place.row)->function->name_id);
	} else if (action == DO_SORT) {
		columns_sort_next(columns);
		go_to_top_of_new_order(pane);
	}
	return action == DO_ENTER || action == DO_SORT;
}

static bool name_has(struct pane *pane, uint64_t row, const void *wanted)
{
	return find_words(row_of(pane, row)->name, wanted);
}

static bool search(struct pane *pane, const char *wanted, enum direction direction)
{
	return pane_find_row(pane, step, direction, name_has, wanted);
}

static struct columns *columns(struct pane *pane)
{
	return &pane->browser->report_columns;
}

static void click_header(struct pane *pane, int x)
{
	columns_sort_by(columns(pane), columns_key_at(&((struct report_pane *)pane)->layout, x));
	go_to_top_of_new_order(pane);
}

static const struct hint hints[] = {
	{DO_ENTER, "Enter", "callers"}, {DO_SLOWEST, "L", "slowest"}, {DO_SORT, "s", "sort"},
	{DO_FIELDS, "f", "fields"},     {DO_SEARCH, "/", "search"},   {DO_FILTERS, "F", "filter"},
	{DO_THREAD, "t", "thread"},     {DO_EDIT, "O", "source"},     {0},
};

const struct pane_kind report_view = {
	.name = "Report",
	.size = sizeof(struct report_pane),
	.hints = hints,
	.init = init,
	.deinit = deinit,
	.update = update,
	.follow = follow,
	.step = step,
	.put_row = put_row,
	.put_header = put_header,
	.put_status = put_status,
	.function = function,
	.act = act,
	.search = search,
	.columns = columns,
	.click_header = click_header,
};
