#include <ctype.h>
#include <inttypes.h>

#include "utils/base/escape.h"
#include "utils/base/strings.h"
#include "utils/base/units.h"
#include "utils/export/embed.h"
#include "utils/export/export.h"
#include "utils/export/flame.h"

EMBED_TEXT(svg_style, EMBEDDED_FILE("svg/flame.css"));
EMBED_TEXT(svg_script, EMBEDDED_FILE("svg/zoom.js"));

/* In pixels. svg/zoom.js lays frames out again by the same rules. */
#define IMAGE_WIDTH 1200
#define MARGIN 10
#define GRAPH_WIDTH (IMAGE_WIDTH - 2 * MARGIN)
#define HEADING_HEIGHT 56
#define ROW_HEIGHT 17
#define LABEL_INSET 3
#define CHARACTER_WIDTH 6.7
#define NARROWEST_FRAME 0.1
#define NARROWEST_OUTLINED 3

#define SHORTEST_LABEL 4
#define MAX_ROWS 1000

struct frame {
	uint32_t node;
	uint64_t start; /* in ns from the left edge */
};

struct flame_image {
	struct call_graph graph;
	uint64_t *times; /* or instructions */
	bool by_instructions;
	VECTOR(struct frame) frames;
	uint32_t rows;
	bool is_cut; /* at MAX_ROWS */
	string_vector notes;
};

static double pixels(const struct flame_image *image, uint64_t time)
{
	return (double)time * GRAPH_WIDTH / (double)MAX(image->times[GRAPH_ROOT], 1);
}

static int longest_first(const struct call_graph *graph, uint32_t a, uint32_t b,
			 const void *context)
{
	const uint64_t *times = context;

	(void)graph;
	return COMPARE(times[b], times[a]);
}

static void lay_out(struct flame_image *image)
{
	const struct call_graph *graph = &image->graph;
	uint64_t next_start[MAX_ROWS + 1] = {0}; /* by depth */

	for (uint32_t node = GRAPH_ROOT; node != NO_ID;) {
		uint32_t depth = graph->nodes.items[node].depth;
		bool is_visible = pixels(image, image->times[node]) >= NARROWEST_FRAME;

		if (!is_visible || depth == MAX_ROWS) {
			image->is_cut |= is_visible;
			node = call_graph_skip(graph, node);
			continue;
		}
		vector_push(&image->frames, ((struct frame){node, next_start[depth]}));
		next_start[depth + 1] = next_start[depth];
		next_start[depth] += image->times[node];
		image->rows = MAX(image->rows, depth + 1);
		node = call_graph_next(graph, node);
	}
}

static void write_notes(struct flame_image *image)
{
	size_t left_out = image->graph.nodes.count - image->frames.count;

	if (!image->frames.count)
		vector_push(&image->notes, xstrdup("There is no time in any call to show."));
	else if (image->is_cut)
		vector_push(&image->notes,
			    xasprintf("Not drawn: %zu call paths, too narrow or over %d deep.",
				      left_out, MAX_ROWS));
	else if (left_out)
		vector_push(&image->notes,
			    xasprintf("Not drawn: %zu call paths, too narrow to see.", left_out));
	trace_describe_caveats(image->graph.trace, &image->notes);
}

static void put_xml(struct text *out, const char *bytes, size_t size)
{
	AUTO_TEXT struct text printable = {0};

	text_escape(&printable, bytes, size, 0);
	for (const char *next = text_string(&printable); *next; next++) {
		if (strchr("<>&", *next))
			text_printf(out, "&#%d;", *next);
		else
			text_putc(out, *next);
	}
}

static void put_xml_string(struct text *out, const char *string)
{
	put_xml(out, string, strlen(string));
}

/* The size in bytes of the string's first `count` characters. */
static size_t prefix_size(const char *string, size_t count)
{
	size_t size = 0;

	for (; string[size]; size++) {
		if ((string[size] & 0xc0) != 0x80 && count-- == 0)
			break;
	}
	return size;
}

static bool fits(const char *name, int room)
{
	return !name[prefix_size(name, room)];
}

/* What follows the name's first namespace or class, or NULL if it has none. */
static const char *after_qualifier(const char *name)
{
	while (isalnum((unsigned char)*name) || *name == '_')
		name++;
	return strncmp(name, "::", 2) == 0 ? name + 2 : NULL;
}

/* The end of a qualified name says most, so its namespaces and classes go first. */
static void put_label(struct text *out, const char *name, double width)
{
	int room = (int)((width - 2 * LABEL_INSET) / CHARACTER_WIDTH);

	if (room < SHORTEST_LABEL)
		return;
	if (!fits(name, room) && after_qualifier(name)) {
		text_puts(out, "…");
		room--;
	}
	for (const char *rest; !fits(name, room) && (rest = after_qualifier(name));)
		name = rest;
	if (fits(name, room)) {
		put_xml_string(out, name);
		return;
	}
	put_xml(out, name, prefix_size(name, room - 1));
	text_puts(out, "…");
}

/* Warm for the program's own code, cool for library calls, and the same wherever a name appears. */
static void put_color(struct text *out, const struct call_graph *graph, uint32_t node)
{
	uint32_t function = graph->nodes.items[node].function;
	uint32_t hash = 0;

	for (const char *next = call_graph_name(graph, node); *next; next++)
		hash = hash * 31 + (unsigned char)*next;
	unsigned int shade = hash % 61;

	if (function == NO_ID)
		text_puts(out, "#d5d9e0");
	else if (graph->trace->functions.items[function].is_library_call)
		text_printf(out, "#%02x%02xe8", 120 + shade / 2, 185 + shade / 2);
	else
		text_printf(out, "#f8%02x%02x", 150 + shade, 100 + shade / 3);
}

static void put_width(struct text *out, const struct flame_image *image, uint32_t node)
{
	if (image->by_instructions)
		text_printf(out, "%" PRIu64 " instructions", image->times[node]);
	else
		text_duration_short(out, image->times[node]);
}

static void put_tooltip(struct text *out, const struct flame_image *image, uint32_t node)
{
	uint64_t calls = image->graph.nodes.items[node].calls;

	text_puts(out, "<title>");
	put_xml_string(out, call_graph_name(&image->graph, node));
	text_puts(out, call_graph_partial_mark(&image->graph, node));
	text_putc(out, '\n');
	put_width(out, image, node);
	text_printf(out, ", %.2f%%, %" PRIu64 " call%s</title>",
		    pixels(image, image->times[node]) * 100 / GRAPH_WIDTH, calls, plural(calls));
}

static void put_frame(struct text *out, const struct flame_image *image, const struct frame *frame)
{
	uint32_t depth = image->graph.nodes.items[frame->node].depth;
	uint32_t y = HEADING_HEIGHT + (image->rows - 1 - depth) * ROW_HEIGHT;
	double x = MARGIN + pixels(image, frame->start);
	double width = pixels(image, image->times[frame->node]);

	text_printf(out, "<g class=\"frame%s\">", width < NARROWEST_OUTLINED ? " narrow" : "");
	put_tooltip(out, image, frame->node);
	text_printf(out, "<rect x=\"%.4f\" y=\"%" PRIu32 "\" width=\"%.4f\" height=\"%d\" fill=\"",
		    x, y, width, ROW_HEIGHT - 1);
	put_color(out, &image->graph, frame->node);
	text_printf(out, "\"/><text x=\"%.1f\" y=\"%" PRIu32 "\">", x + LABEL_INSET,
		    y + ROW_HEIGHT - 5);
	put_label(out, call_graph_name(&image->graph, frame->node), width);
	text_puts(out, "</text></g>\n");
}

static void put_heading(struct text *out, const struct flame_image *image, size_t height)
{
	text_printf(out,
		    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
		    "viewBox=\"0 0 %d %zu\">\n<style>\n%s</style>\n"
		    "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		    "<text id=\"heading\" x=\"%d\" y=\"26\">",
		    IMAGE_WIDTH, height, IMAGE_WIDTH, height, svg_style, MARGIN);
	put_xml_string(out, trace_program_name(image->graph.trace));
	text_puts(out, ": ");
	put_width(out, image, GRAPH_ROOT);
	text_printf(out, " in calls</text>\n<text id=\"help\" class=\"note\" x=\"%d\" y=\"44\"/>\n",
		    MARGIN);
	text_printf(out, "<text id=\"search\" x=\"%d\" y=\"26\"/>\n", IMAGE_WIDTH - MARGIN);
}

static void put_image(const struct flame_image *image, struct output *output)
{
	struct text *out = &output->text;
	size_t y = HEADING_HEIGHT + (size_t)image->rows * ROW_HEIGHT;

	put_heading(out, image, y + image->notes.count * ROW_HEIGHT + MARGIN);
	vector_for_each(frame, &image->frames) {
		put_frame(out, image, frame);
		output_pump(output);
	}
	vector_for_each(note, &image->notes) {
		y += ROW_HEIGHT;
		text_printf(out, "<text class=\"note\" x=\"%d\" y=\"%zu\">", MARGIN, y);
		put_xml_string(out, *note);
		text_puts(out, "</text>\n");
	}
	text_printf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", svg_script);
}

struct error *export_svg(const struct export_request *request)
{
	struct flame_image image = {.by_instructions = request->by_instructions};
	struct error *error = flame_read(&image.graph, request->reader, image.by_instructions);

	if (!error) {
		image.times = flame_widths(&image.graph, image.by_instructions ? node_instructions
									       : node_self_time);
		call_graph_sort(&image.graph, longest_first, image.times);
		lay_out(&image);
		write_notes(&image);
		put_image(&image, request->output);
	}
	string_vector_deinit(&image.notes);
	vector_deinit(&image.frames);
	free(image.times);
	call_graph_deinit(&image.graph);
	return error;
}
