/* `ftr graph --task`: the tree of processes and threads. */
#include "cmds/graph/graph.h"
#include "utils/analysis/task_stats.h"
#include "utils/analysis/task_tree.h"
#include "utils/base/units.h"

enum column {
	COLUMN_TOTAL,
	COLUMN_SELF,
	COLUMN_TID,
	COLUMNS,
};

static const struct field columns[COLUMNS] = {
	[COLUMN_TOTAL] = {"total", "TOTAL TIME", DURATION_WIDTH, FIELD_DURATION, 0, "total-time"},
	[COLUMN_SELF] = {"self", "SELF TIME", DURATION_WIDTH, FIELD_DURATION, 0, "self-time"},
	[COLUMN_TID] = {"tid", "TID  ", 8, FIELD_TID, 0, NULL},
};

struct error *graph_parse_task_fields(const char *list, uint32_t *fields)
{
	return fields_parse(&(struct field_set){columns, COLUMNS, NULL}, list,
			    FIELD_BIT(COLUMNS) - 1, fields);
}

struct task_drawing {
	const struct task_stats *stats;
	struct output *output;
	uint32_t fields;
	struct field columns[COLUMNS];
	struct text margin;
	VECTOR(size_t) margin_lengths; /* by depth, for the tasks at that depth */
};

/* With NO_ID the fields are empty. */
static void begin_line(struct task_drawing *drawing, uint32_t thread)
{
	uint64_t values[COLUMNS] = {NO_VALUE, NO_VALUE, NO_VALUE};
	struct text *out = &drawing->output->text;

	if (thread != NO_ID) {
		values[COLUMN_TOTAL] = drawing->stats->tasks.items[thread].total;
		values[COLUMN_SELF] = drawing->stats->tasks.items[thread].self;
		values[COLUMN_TID] = (uint32_t)drawing->stats->trace->threads.items[thread].tid;
	}
	fields_for_each(i, drawing->fields) {
		text_puts(out, "  ");
		text_field(out, &drawing->columns[i], values[i], drawing->output->color);
	}
	if (drawing->fields)
		text_puts(out, " : ");
	text_append(out, drawing->margin.data, drawing->margin.length);
}

static void draw_task(struct task_drawing *drawing, const struct task_node *task)
{
	const char *joint = task->origin == TASK_THREAD ? " +-" : " +----";
	struct text *out = &drawing->output->text;

	vector_extend_to(&drawing->margin_lengths, (size_t)task->depth + 2);
	drawing->margin.length = drawing->margin_lengths.items[task->depth];
	if (task->origin == TASK_FORK || task->origin == TASK_EXEC) {
		begin_line(drawing, NO_ID);
		text_puts(out, " |\n");
	}
	begin_line(drawing, task->thread);
	text_printf(out, "%s%s\n", task->depth ? joint : "",
		    drawing->stats->trace->threads.items[task->thread].name);
	if (task->depth)
		text_printf(&drawing->margin, "%-*s", (int)strlen(joint),
			    task->is_last ? "" : " |");
	drawing->margin_lengths.items[task->depth + 1] = drawing->margin.length;
	output_pump(drawing->output);
}

static void draw_tasks(const struct view *view, const struct task_stats *stats, uint32_t fields)
{
	struct task_drawing drawing = {.stats = stats, .output = view->output, .fields = fields};
	struct text *out = &view->output->text;
	task_tree tree = {0};

	memcpy(drawing.columns, columns, sizeof(columns));
	drawing.columns[COLUMN_TID].width = tid_width(stats->trace) + 2;
	text_puts(out, "========== TASK GRAPH ==========\n");
	if (fields) {
		text_field_titles(out, &(struct field_set){drawing.columns, COLUMNS, NULL}, fields);
		text_puts(out, "   TASK NAME\n");
	}
	task_tree_build(stats->trace, view->reader.filter, &tree);
	vector_for_each(task, &tree)
		draw_task(&drawing, task);
	text_putc(out, '\n');
	vector_deinit(&tree);
	vector_deinit(&drawing.margin_lengths);
	text_deinit(&drawing.margin);
}

struct error *graph_show_tasks(struct view *view, void *context)
{
	const struct graph_style *style = context;
	struct task_stats stats;

	task_stats_init(&stats, view->reader.trace);

	struct error *error = task_stats_read(&stats, &view->reader);

	if (!error)
		draw_tasks(view, &stats, style->fields);
	task_stats_deinit(&stats);
	return error;
}
