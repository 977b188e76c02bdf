/* Draws a call graph. An only child stands right under its parent; several hang from branches. */
#include <inttypes.h>

#include "cmds/graph/graph.h"
#include "utils/analysis/functions.h"
#include "utils/analysis/line_format.h"
#include "utils/base/strings.h"
#include "utils/base/units.h"

#define BRANCH " +-"
#define TRUNK " | "
#define NO_TRUNK "   "
#define LEVEL_WIDTH (sizeof(BRANCH) - 1)

/* The children of one node, while they are being drawn. */
struct family {
	uint32_t next; /* the next child that is not minor, or NO_ID */
	size_t margin_length;
	bool has_branches;
	bool has_begun;
	size_t minor_count;
	struct call_node minor_sums;
};

struct drawing {
	const struct call_graph *graph;
	const struct graph_style *style;
	struct output *output;
	struct text margin; /* the trunks of the ancestors */
	VECTOR(struct family) families;
};

static bool is_minor(const struct drawing *drawing, uint32_t node)
{
	const struct call_node *nodes = drawing->graph->nodes.items;

	return graph_is_minor(drawing->style, nodes[node].total, nodes[GRAPH_ROOT].total);
}

static uint32_t skip_minor(const struct drawing *drawing, uint32_t node)
{
	while (node != NO_ID && is_minor(drawing, node))
		node = drawing->graph->nodes.items[node].next_sibling;
	return node;
}

static void open_family(struct drawing *drawing, uint32_t parent)
{
	const struct call_node *nodes = drawing->graph->nodes.items;
	struct family family = {
		.next = skip_minor(drawing, nodes[parent].first_child),
		.margin_length = drawing->margin.length,
	};
	size_t major_count = 0;

	for (uint32_t i = nodes[parent].first_child; i != NO_ID; i = nodes[i].next_sibling) {
		if (!is_minor(drawing, i)) {
			major_count++;
			continue;
		}
		family.minor_count++;
		family.minor_sums.calls += nodes[i].calls;
		family.minor_sums.total += nodes[i].total;
	}
	family.has_branches = major_count + (family.minor_count > 0) > 1;
	vector_push(&drawing->families, family);
}

/* With NO_ID for the node, only the total is shown, which may be NO_VALUE. */
static void begin_line(struct drawing *drawing, uint32_t node, uint64_t total, const char *joint)
{
	struct text *out = &drawing->output->text;
	const struct text *margin = &drawing->margin;

	fields_for_each(i, drawing->style->fields) {
		uint64_t value = i == GRAPH_TOTAL ? total : NO_VALUE;

		if (node != NO_ID)
			value = graph_field_value(drawing->graph, node, i);
		text_puts(out, "  ");
		text_field(out, &graph_fields.fields[i], value, drawing->output->color);
	}
	if (drawing->style->fields)
		text_puts(out, " : ");

	size_t drawn = text_deep_marker(out, margin->length / LEVEL_WIDTH) * LEVEL_WIDTH;

	if (margin->length)
		text_append(out, margin->data + margin->length - drawn, drawn);
	text_puts(out, joint);
}

static void end_line(struct drawing *drawing)
{
	text_putc(&drawing->output->text, '\n');
	output_pump(drawing->output);
}

static void draw_node(struct drawing *drawing, uint32_t index, const char *joint)
{
	const struct call_graph *graph = drawing->graph;
	const struct call_node *node = &graph->nodes.items[index];
	struct text *out = &drawing->output->text;

	begin_line(drawing, index, node->total, joint);
	text_putc(out, '(');
	text_decimal(out, node->calls, 0);
	text_puts(out, ") ");
	text_puts(out, call_graph_name(graph, index));
	text_puts(out, call_graph_partial_mark(graph, index));
	if (drawing->style->srcline && node->function != NO_ID)
		text_location(out, " [", &graph->trace->functions.items[node->function], "]");
	end_line(drawing);
}

static void draw_minors(struct drawing *drawing, const struct family *family, const char *joint)
{
	begin_line(drawing, NO_ID, family->minor_sums.total, joint);
	text_printf(&drawing->output->text, "(%" PRIu64 ") [%zu function%s under %g%%]",
		    family->minor_sums.calls, family->minor_count, plural(family->minor_count),
		    drawing->style->min_percent);
	end_line(drawing);
}

/* Draws the next member of the innermost family, or closes it. */
static void draw_next(struct drawing *drawing)
{
	struct family *family = vector_last(&drawing->families);
	const char *joint = family->has_branches ? BRANCH : "";
	uint32_t node = family->next;

	drawing->margin.length = family->margin_length;
	if (family->has_begun && (node != NO_ID || family->minor_count)) {
		begin_line(drawing, NO_ID, NO_VALUE, TRUNK);
		end_line(drawing);
	}
	family->has_begun = true;
	if (node == NO_ID) {
		if (family->minor_count)
			draw_minors(drawing, family, joint);
		drawing->families.count--;
		return;
	}
	family->next = skip_minor(drawing, drawing->graph->nodes.items[node].next_sibling);
	draw_node(drawing, node, joint);
	if (family->has_branches)
		text_puts(&drawing->margin,
			  family->next != NO_ID || family->minor_count ? TRUNK : NO_TRUNK);
	open_family(drawing, node);
}

void graph_print_tree(const struct call_graph *graph, const struct graph_style *style,
		      struct output *output)
{
	struct drawing drawing = {.graph = graph, .style = style, .output = output};

	if (style->fields) {
		text_field_titles(&output->text, &graph_fields, style->fields);
		text_puts(&output->text,
			  style->srcline ? "   FUNCTION [SOURCE]\n" : "   FUNCTION\n");
	}
	draw_node(&drawing, GRAPH_ROOT, "");
	open_family(&drawing, GRAPH_ROOT);
	while (drawing.families.count && !output->failure)
		draw_next(&drawing);
	text_putc(&output->text, '\n');
	text_deinit(&drawing.margin);
	vector_deinit(&drawing.families);
}
