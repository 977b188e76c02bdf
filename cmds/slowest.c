#include <inttypes.h>

#include "cmds/command.h"
#include "cmds/format.h"
#include "cmds/line_style.h"
#include "cmds/message.h"
#include "cmds/view.h"
#include "utils/analysis/functions.h"
#include "utils/analysis/line_format.h"
#include "utils/analysis/typical.h"
#include "utils/base/escape.h"
#include "utils/base/map.h"
#include "utils/base/strings.h"
#include "utils/base/units.h"

#define DEFAULT_COUNT 5
#define MAX_CALLEES 16
#define MAX_PATH_FRAMES 32

struct ranking {
	const struct view *view;
	const struct trace *trace;
	struct text *out;
	struct slowest slowest;
	struct line_format format;
	VECTOR(struct typical) typicals;
	struct map typical_of; /* from name_id to an index in `typicals` */
};

static void put_pattern(const char *name, struct text *out)
{
	AUTO_TEXT struct text pattern = {0};

	text_name_pattern(&pattern, name, false);
	text_shell_word(out, text_string(&pattern));
}

static void put_replay_command(const struct ranking *ranking, const struct slow_call *call)
{
	const struct options *options = ranking->view->options;
	struct text *out = ranking->out;

	text_puts(out, "  replay:  ftr replay");
	if (options->directory) {
		text_puts(out, " -d ");
		text_shell_word(out, options->directory);
	}
	if (options->demangle != DEMANGLE_SIMPLE)
		text_printf(out, " --demangle=%s",
			    options->demangle == DEMANGLE_FULL ? "full" : "no");
	/* A fiber may go on in another thread. */
	if (!ranking->trace->streams.items[call->stream].fiber)
		text_printf(out, " --tid %" PRId32,
			    ranking->trace->threads.items[call->entry.thread].tid);
	text_puts(out, " -F ");
	put_pattern(ranking->trace->functions.items[call->entry.function].name, out);
	text_puts(out, " -r ");
	text_timestamp(out, call->entry.time, 0);
	text_putc(out, '~');
	text_timestamp(out, call->exit.time, 0);
	text_putc(out, '\n');
}

static void put_place(const struct ranking *ranking, const struct slow_call *call)
{
	const struct trace *trace = ranking->trace;
	const struct trace_thread *thread = &trace->threads.items[call->entry.thread];
	uint32_t fiber = trace->streams.items[call->stream].fiber;
	struct text *out = ranking->out;

	text_printf(out, "  thread:  %" PRId32 " (%s)", thread->tid, thread->name);
	if (fiber)
		text_printf(out, ", fiber %" PRIu32, fiber);
	text_puts(out, "\n  time:    ");
	text_timestamp(out, call->entry.time, 0);
	text_puts(out, " (");
	text_duration_short(out, call->entry.time - MIN(trace->start_time, call->entry.time));
	text_puts(out, " after the start)\n");
}

static void put_path(const struct call_graph *graph, uint32_t node, struct text *out)
{
	uint32_t path[MAX_PATH_FRAMES];
	size_t count = call_graph_path(graph, node, path, MAX_PATH_FRAMES);
	size_t left_out = graph->nodes.items[node].depth - count;

	text_puts(out, "  path:    ");
	if (left_out)
		text_printf(out, "[%zu more] > ", left_out);
	for (size_t i = 0; i < count; i++)
		text_printf(out, "%s%s", i ? " > " : "", call_graph_name(graph, path[i]));
	text_putc(out, '\n');
}

static const struct typical *typical_of(struct ranking *ranking, uint32_t name_id)
{
	if (!map_find(&ranking->typical_of, name_id)) {
		map_set(&ranking->typical_of, name_id, ranking->typicals.count);
		typical_init(vector_add(&ranking->typicals), &ranking->slowest, name_id,
			     &ranking->view->reader);
	}
	return &ranking->typicals.items[*map_find(&ranking->typical_of, name_id)];
}

static void put_excess(const struct ranking *ranking, const struct excess *excess, bool has_typical)
{
	struct text *out = ranking->out;

	text_puts(out, "  ");
	text_duration(out, excess->time);
	if (has_typical) {
		text_puts(out, "  ");
		text_duration(out, excess->typical_time);
	}
	text_printf(out, "  %10" PRIu64, excess->calls);
	if (has_typical)
		text_printf(out, "  %10.1f", excess->typical_calls);
	text_printf(out, "  %*s%s\n", 2 * (int)excess->depth, "",
		    ranking->trace->functions.items[excess->function].name);
}

static void put_callees(struct ranking *ranking, const struct slow_call *call)
{
	uint32_t name_id = ranking->trace->functions.items[call->entry.function].name_id;
	const struct typical *typical = typical_of(ranking, name_id);
	AUTO_GRAPH struct call_graph graph;
	excess_list excesses = {0};

	slowest_call_graph(&ranking->slowest, call, &ranking->view->reader, &graph);
	typical_compare(typical, &graph, MAX_CALLEES, &excesses);
	text_puts(ranking->out,
		  typical->is_known ? "        TIME     TYPICAL       CALLS     TYPICAL  FUNCTION\n"
				    : "        TIME       CALLS  FUNCTION\n");
	vector_for_each(excess, &excesses)
		put_excess(ranking, excess, typical->is_known);
	vector_deinit(&excesses);
}

static void put_call(struct ranking *ranking, const struct slow_call *call)
{
	struct text *out = ranking->out;

	text_printf(out, "\n#%td  ", call - ranking->slowest.calls.items + 1);
	text_duration_short(out, call->exit.duration);
	text_puts(out, "  ");
	line_format_call(&ranking->format,
			 &(struct call_line){LINE_LEAF, call->stream, &call->entry, &call->exit, 1},
			 out);
	text_putc(out, '\n');
	put_place(ranking, call);
	put_path(&ranking->slowest.graph, call->node, out);
	put_replay_command(ranking, call);
	put_callees(ranking, call);
}

static void put_title(const struct ranking *ranking, const char *name)
{
	const struct slowest *slowest = &ranking->slowest;
	uint64_t calls = 0;

	vector_for_each(node, &slowest->graph.nodes)
		if (node->name_id != NO_ID && (!name || node->name_id == slowest->name_id))
			calls += node->calls;
	text_printf(ranking->out, "# The slowest %zu of %" PRIu64 " call%s", slowest->calls.count,
		    calls, plural(calls));
	if (name)
		text_printf(ranking->out, " of %s%s", name,
			    partial_mark(trace_function_named(ranking->trace, slowest->name_id)));
	text_putc(ranking->out, '\n');
}

static struct error *read_and_print(struct ranking *ranking, const char *name)
{
	TRY(slowest_read(&ranking->slowest, &ranking->view->reader));
	if (name && !ranking->slowest.calls.count)
		return function_not_called(name);
	put_title(ranking, name);
	vector_for_each(call, &ranking->slowest.calls) {
		put_call(ranking, call);
		if (!output_pump(ranking->view->output))
			break;
	}
	return NULL;
}

static struct error *show_slowest(struct view *view, void *name)
{
	const struct options *options = view->options;
	struct ranking ranking = {
		.view = view, .trace = view->reader.trace, .out = &view->output->text};
	uint32_t name_id = NO_ID;

	if (name)
		TRY(function_find(ranking.trace, name, &name_id));
	slowest_init(&ranking.slowest, ranking.trace, name_id, options->count ?: DEFAULT_COUNT);
	line_format_init(&ranking.format, &view->reader, line_style_of(view, 0));

	struct error *error = read_and_print(&ranking, name);

	vector_for_each(typical, &ranking.typicals)
		typical_deinit(typical);
	vector_deinit(&ranking.typicals);
	map_deinit(&ranking.typical_of);
	line_format_deinit(&ranking.format);
	slowest_deinit(&ranking.slowest);
	return error;
}

int command_slowest(const struct options *options)
{
	struct error *error = format_require_normal("slowest", options->format);

	if (error)
		return exit_status_of(error);
	return view_run(options, show_slowest,
			options->operand_count ? options->operands[0] : NULL);
}
