/* Who calls whom and how often, as Graphviz and Mermaid diagrams. */
#include <ctype.h>
#include <inttypes.h>

#include "utils/analysis/call_graph.h"
#include "utils/base/version.h"
#include "utils/export/export.h"

/* dot refuses a quoted string of over 16 KiB, but joins shorter ones. */
#define DOT_PIECE_SIZE 8000
#define PROGRAM_BOX 0

struct diagram {
	const struct trace *trace;
	char *program;
	struct edge_table arrows; /* between boxes: PROGRAM_BOX, or a name_id plus 1 */
};

static uint32_t box_of(const struct call_node *node)
{
	return node->name_id == NO_ID ? PROGRAM_BOX : node->name_id + 1;
}

static const char *box_name(const struct diagram *diagram, uint32_t box)
{
	const struct trace *trace = diagram->trace;

	if (box == PROGRAM_BOX)
		return diagram->program;
	return trace_function_named(trace, box - 1)->name;
}

static uint32_t box_of_function(const struct trace *trace, uint32_t function)
{
	return function == NO_ID ? PROGRAM_BOX : trace->functions.items[function].name_id + 1;
}

static void add_arrows(struct diagram *diagram, const struct call_graph *graph)
{
	const struct trace *trace = diagram->trace;

	for (uint32_t i = call_graph_next(graph, GRAPH_ROOT); i != NO_ID;
	     i = call_graph_next(graph, i)) {
		const struct call_node *node = &graph->nodes.items[i];

		edge_table_add(&diagram->arrows,
			       (struct trace_edge){box_of(&graph->nodes.items[node->parent]),
						   box_of(node), node->calls});
	}
	vector_for_each(edge, &trace->edges.all)
		edge_table_add(&diagram->arrows,
			       (struct trace_edge){box_of_function(trace, edge->caller),
						   box_of_function(trace, edge->callee),
						   edge->count});
}

static bool is_partial(const struct diagram *diagram, const struct trace_edge *arrow)
{
	return trace_function_named(diagram->trace, arrow->callee - 1)->is_culled;
}

/* DOT knows a box by its name, so the program must not share one with a function. */
static char *program_box_name(const struct trace *trace)
{
	const char *program = trace_program_name(trace);

	vector_for_each(function, &trace->functions) {
		if (strcmp(function->name, program) == 0)
			return xasprintf("%s (program)", program);
	}
	return xstrdup(program);
}

typedef void diagram_fn(const struct diagram *diagram, struct output *output);

static struct error *export_diagram(const struct export_request *request, diagram_fn *put)
{
	const struct trace *trace = request->reader->trace;
	struct diagram diagram = {.trace = trace, .program = program_box_name(trace)};
	struct call_graph graph;

	call_graph_init(&graph, trace);
	struct error *error = call_graph_read(&graph, request->reader);

	if (!error) {
		add_arrows(&diagram, &graph);
		put(&diagram, request->output);
	}
	call_graph_deinit(&graph);
	edge_table_deinit(&diagram.arrows);
	free(diagram.program);
	return error;
}

/* True for `&lt;` and `&#60;`, which dot would draw as `<`. */
static bool starts_entity(const char *text)
{
	if (*text++ != '&')
		return false;
	while (isalnum((unsigned char)*text) || *text == '#')
		text++;
	return *text == ';';
}

static void put_dot_string(struct text *out, const char *string)
{
	size_t piece_start = out->length;

	text_putc(out, '"');
	for (; *string; string++) {
		bool starts_character = (*string & 0xc0) != 0x80;

		if (out->length - piece_start > DOT_PIECE_SIZE && starts_character) {
			text_puts(out, "\" + \"");
			piece_start = out->length;
		}
		if (*string == '"' || *string == '\\')
			text_putc(out, '\\');
		text_putc(out, *string);
		if (starts_entity(string))
			text_puts(out, "amp;");
	}
	text_putc(out, '"');
}

static void put_graphviz(const struct diagram *diagram, struct output *output)
{
	struct text *out = &output->text;

	text_printf(out, "# ftr %s\n\ndigraph ", version_string());
	put_dot_string(out, diagram->program);
	text_puts(out, " {\n");
	vector_for_each(arrow, &diagram->arrows.all) {
		text_puts(out, "    ");
		put_dot_string(out, box_name(diagram, arrow->caller));
		text_puts(out, " -> ");
		put_dot_string(out, box_name(diagram, arrow->callee));
		text_printf(out, " [xlabel = \"%" PRIu64 "\"%s]\n", arrow->count,
			    is_partial(diagram, arrow) ? ", label = \"partial\"" : "");
		output_pump(output);
	}
	text_puts(out, "}\n");
}

struct error *export_graphviz(const struct export_request *request)
{
	return export_diagram(request, put_graphviz);
}

/* A label may be read as HTML, Markdown and TeX, so few characters can stand as they are. */
static bool is_plain_in_mermaid(const char *text)
{
	unsigned char byte = *text;

	/* Only underscores at the end of a word can close an emphasis. */
	if (byte == '_')
		return isalnum((unsigned char)text[strspn(text, "_")]);
	return byte >= 0x80 || isalnum(byte) || strchr(" :,.()", byte);
}

static void put_mermaid_box(struct text *out, const struct diagram *diagram, uint32_t box)
{
	const char *name = box_name(diagram, box);

	text_printf(out, "n%" PRIu32 "[\"%s", box, *name ? "" : " ");
	for (; *name; name++) {
		if (is_plain_in_mermaid(name))
			text_putc(out, *name);
		else
			text_printf(out, "#%d;", *name);
	}
	text_puts(out, "\"]");
}

static void put_mermaid(const struct diagram *diagram, struct output *output)
{
	struct text *out = &output->text;

	text_puts(out, "flowchart TB\n  ");
	put_mermaid_box(out, diagram, PROGRAM_BOX);
	text_puts(out, ";\n");
	vector_for_each(arrow, &diagram->arrows.all) {
		text_puts(out, "  ");
		put_mermaid_box(out, diagram, arrow->caller);
		text_printf(out, " -->|%" PRIu64 "%s| ", arrow->count,
			    is_partial(diagram, arrow) ? " partial" : "");
		put_mermaid_box(out, diagram, arrow->callee);
		text_puts(out, ";\n");
		output_pump(output);
	}
}

struct error *export_mermaid(const struct export_request *request)
{
	return export_diagram(request, put_mermaid);
}
