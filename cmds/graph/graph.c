#include "cmds/graph/graph.h"

#include "cmds/command.h"
#include "cmds/format.h"
#include "cmds/message.h"
#include "utils/analysis/functions.h"

static struct error *read_graph(const struct view *view, const struct graph_style *style,
				struct call_graph *graph)
{
	call_graph_init(graph, view->reader.trace);
	graph->with_ranges = fields_needs(&graph_fields, style->fields | style->keys.fields) != 0;
	return call_graph_read(graph, &view->reader);
}

static void print_title(const char *kind, const struct call_graph *graph, struct output *output)
{
	text_printf(&output->text, "# Function %s Graph for '%s'\n", kind,
		    call_graph_name(graph, GRAPH_ROOT));
}

static void print_sorted(const char *banner, struct call_graph *graph,
			 const struct graph_style *style, struct output *output)
{
	if (style->keys.count)
		call_graph_sort(graph, call_graph_by_keys, &style->keys);
	text_printf(&output->text, "========== FUNCTION %s GRAPH ==========\n", banner);
	graph_print_tree(graph, style, output);
}

static struct error *show_program(struct view *view, void *style)
{
	AUTO_GRAPH struct call_graph graph = {0};

	TRY(read_graph(view, style, &graph));
	print_title("Call", &graph, view->output);
	print_sorted("CALL", &graph, style, view->output);
	return NULL;
}

/* Reads the graph of the whole program, in which the function must be. */
static struct error *read_around(const struct view *view, const struct graph_style *style,
				 const char *name, struct call_graph *graph, uint32_t *name_id)
{
	TRY(function_find(view->reader.trace, name, name_id));
	TRY(read_graph(view, style, graph));
	return call_graph_has(graph, *name_id) ? NULL : function_not_called(name);
}

static struct error *show_callees(struct view *view, void *style)
{
	AUTO_GRAPH struct call_graph graph = {0};
	AUTO_GRAPH struct call_graph callees = {0};
	uint32_t name_id;

	TRY(read_around(view, style, view->options->operands[0], &graph, &name_id));
	call_graph_callees(&graph, name_id, &callees);
	print_title("Call", &callees, view->output);
	text_puts(&view->output->text, "=============== BACKTRACE ===============\n");
	graph_print_backtraces(&graph, name_id, style, view->output);
	print_sorted("CALL", &callees, style, view->output);
	return NULL;
}

static struct error *show_callers(struct view *view, void *style)
{
	AUTO_GRAPH struct call_graph graph = {0};
	AUTO_GRAPH struct call_graph callers = {0};
	uint32_t name_id;

	TRY(read_around(view, style, view->options->callers, &graph, &name_id));
	call_graph_callers(&graph, name_id, &callers);
	print_title("Caller", &callers, view->output);
	print_sorted("CALLER", &callers, style, view->output);
	return NULL;
}

static struct error *parse_request(const struct options *options, struct graph_style *style)
{
	*style = (struct graph_style){.min_percent = options->min_percent,
				      .srcline = options->srcline};
	TRY(format_require_normal("graph", options->format));
	if (options->operand_count + !!options->callers + options->task > 1)
		return error_create(ERROR_USAGE, "graph shows one thing at a time; give one "
						 "function, or --callers FUNC, or --task");
	if (options->task)
		return graph_parse_task_fields(options->fields, &style->fields);
	TRY(fields_parse(&graph_fields, options->fields, FIELD_BIT(GRAPH_TOTAL), &style->fields));
	return sort_keys_parse(&graph_fields, options->sort ?: (options->callers ? "total" : ""),
			       "", &style->keys);
}

int command_graph(const struct options *options)
{
	struct graph_style style;
	struct error *error = parse_request(options, &style);

	if (error)
		return exit_status_of(error);
	if (options->task)
		return view_run(options, graph_show_tasks, &style);
	if (options->callers)
		return view_run(options, show_callers, &style);
	return view_run(options, options->operand_count ? show_callees : show_program, &style);
}
