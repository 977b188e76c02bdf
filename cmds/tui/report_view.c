/* A row for each function. A row's id is the function's name_id, which sorting does not change. */
#include "cmds/tui/report_view.h"

struct report_pane {
	struct pane pane;
	struct column_layout layout;
	struct sort_keys keys; /* by which the table is sorted */
	uint32_t *positions;   /* by name_id: in the table, or NO_ID */
};

static const struct table_row *row_of(struct pane *pane, uint64_t row)
{
	return &pane->survey->table.rows.items[((struct report_pane *)pane)->positions[row]];
}

static void init(struct pane *pane)
{
	struct report_pane *view = (struct report_pane *)pane;
	size_t name_count = pane->survey->reader.trace->names.count;

	view->positions = xcalloc(name_count + 1, sizeof(*view->positions));
	memset(view->positions, 0xff, name_count * sizeof(*view->positions));
	view->layout.columns = &pane->browser->report_columns;
	view->layout.glyphs = pane->browser->screen.glyphs;
}

static void deinit(struct pane *pane)
{
	free(((struct report_pane *)pane)->positions);
}

static void arrange(struct report_pane *view)
{
	struct table *table = &view->pane.survey->table;

	view->keys = view->layout.columns->keys;
	table_sort(table, &view->keys);
	vector_for_each(row, &table->rows) {
		view->positions[row->function->name_id] = row - table->rows.items;
		for (unsigned int i = 0; i < table->fields->count; i++)
			if (row->values[i] != NO_VALUE)
				view->layout.largest[i] =
					MAX(view->layout.largest[i], row->values[i]);
	}
}

/* Fields such as percentiles take another reading. If that is stopped, they are given up. */
static void read_missing_fields(struct pane *pane, struct columns *columns, unsigned int needs)
{
	struct browser *browser = pane->browser;

	if (!browser_complain(browser, survey_add_details(pane->survey, &browser->screen, needs)))
		return;
	fields_for_each(i, columns->chosen | columns->keys.fields) {
		if (!(columns->set->fields[i].needs & ~pane->survey->details))
			continue;
		columns->chosen &= ~FIELD_BIT(i);
		if (columns->keys.fields & FIELD_BIT(i))
			columns_sort_by(columns, REPORT_TOTAL);
	}
}

static void update(struct pane *pane)
{
	struct report_pane *view = (struct report_pane *)pane;
	struct columns *columns = &pane->browser->report_columns;
	unsigned int needs = fields_needs(columns->set, columns->chosen | columns->keys.fields);
	bool is_lacking = needs & ~pane->survey->details;

	if (is_lacking)
		read_missing_fields(pane, columns, needs);
	if (is_lacking || memcmp(&view->keys, &columns->keys, sizeof(view->keys)) != 0)
		arrange(view);
}

void report_view_select(struct pane *pane, uint32_t name_id)
{
	if (((struct report_pane *)pane)->positions[name_id] != NO_ID)
		pane_go_to(pane, name_id);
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
	return position == NO_ROW ? NO_ROW : table->rows.items[position].function->name_id;
}

/* The bars show self time when the rows are sorted by it, or when it alone is shown. */
static bool shares_self(const struct pane *pane)
{
	const struct columns *columns = &pane->browser->report_columns;
	uint32_t times = columns->chosen & (FIELD_BIT(REPORT_TOTAL) | FIELD_BIT(REPORT_SELF));

	return columns->keys.keys[0] == REPORT_SELF || times == FIELD_BIT(REPORT_SELF);
}

static uint32_t function_of(struct pane *pane, uint64_t row)
{
	return row_of(pane, row)->function - pane->survey->reader.trace->functions.items;
}

static void put_row(struct pane *pane, uint64_t row, struct text *out)
{
	const uint64_t *values = row_of(pane, row)->values;

	columns_put_values(&((struct report_pane *)pane)->layout, values,
			   values[shares_self(pane) ? REPORT_SELF : REPORT_TOTAL],
			   survey_total(pane->survey), out);
	pane_put_name(pane, function_of(pane, row), out);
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

	text_printf(out, "%td of %zu: " COLOR_BOLD "%s" COLOR_RESET, row - table->rows.items + 1,
		    table->rows.count, row->name);
}

static uint32_t function(struct pane *pane)
{
	return function_of(pane, pane->place.row);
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
		browser_open(pane->browser, &function_view, pane->place.row);
	} else if (action == DO_SORT) {
		columns_sort_next(columns);
		go_to_top_of_new_order(pane);
	}
	return action == DO_ENTER || action == DO_SORT;
}

static bool search(struct pane *pane, const char *wanted, enum direction direction)
{
	uint64_t row = pane->place.row;

	do {
		row = step(pane, row, direction);
		if (row != NO_ROW && find_words(row_of(pane, row)->name, wanted)) {
			pane_go_to(pane, row);
			return true;
		}
	} while (row != pane->place.row);
	return false;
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
