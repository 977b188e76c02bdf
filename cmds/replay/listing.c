#include "cmds/replay/listing.h"

#include <inttypes.h>

#include "cmds/line_style.h"
#include "cmds/replay/stencils.h"
#include "utils/analysis/backtrace.h"

struct thread_state {
	uint64_t last_time; /* of its last line; 0 before the first */
	uint32_t fiber;     /* the stack that line was on */
	uint32_t column;    /* for --column-view, counting from 1 */
};

struct unfinished_call {
	uint32_t stream;
	uint32_t thread;
	uint32_t depth;
	uint32_t function;
};

struct listing {
	const struct trace *trace;
	const struct filter *filter;
	const struct replay_options *options;
	struct output *output;
	struct line_format format;
	struct stencils stencils;
	struct backtrace backtrace;
	VECTOR(struct thread_state) threads;
	VECTOR(struct unfinished_call) unfinished;
	uint32_t columns;

	/* Where the last line was. */
	uint32_t stream;
	uint32_t thread;
	size_t margin;
};

struct listing *listing_create(const struct view *view, uint32_t fields)
{
	struct listing *listing = xcalloc(1, sizeof(*listing));

	*listing = (struct listing){
		.trace = view->reader.trace,
		.filter = view->reader.filter,
		.options = &view->options->replay,
		.output = view->output,
		.backtrace.unfiltered.trace = view->reader.trace,
		.stream = NO_ID,
		.thread = NO_ID,
	};
	line_format_init(&listing->format, &view->reader, line_style_of(view, fields));
	line_format_header(&listing->format, &view->output->text);
	if (fields)
		text_putc(&view->output->text, '\n');
	return listing;
}

void listing_destroy(struct listing *listing)
{
	line_format_deinit(&listing->format);
	stencils_deinit(&listing->stencils);
	backtrace_deinit(&listing->backtrace);
	vector_deinit(&listing->threads);
	vector_deinit(&listing->unfinished);
	free(listing);
}

static void end_line(struct listing *listing)
{
	text_putc(&listing->output->text, '\n');
	output_pump(listing->output);
}

static void print_stack_switch(struct listing *listing, uint32_t fiber)
{
	struct text *out = &listing->output->text;

	line_format_note_fields(&listing->format, "", listing->thread, out);
	text_repeat(out, ' ', listing->margin);
	if (fiber)
		line_format_comment(&listing->format, out, "on fiber %" PRIu32, fiber);
	else
		line_format_comment(&listing->format, out, "on the thread's own stack");
	end_line(listing);
}

static NOT_INLINED void move_to(struct listing *listing, uint32_t stream, uint32_t thread)
{
	uint32_t fiber = listing->trace->streams.items[stream].fiber;

	if (listing->options->task_newline && listing->stream != NO_ID) {
		line_format_note_fields(&listing->format, "", NO_ID, &listing->output->text);
		end_line(listing);
	}
	listing->stream = stream;
	listing->thread = thread;
	stencils_set_thread(&listing->stencils, thread);
	vector_extend_to(&listing->threads, (size_t)thread + 1);

	struct thread_state *state = &listing->threads.items[thread];

	if (!state->column)
		state->column = ++listing->columns;
	if (listing->options->column_view)
		listing->margin =
			(state->column - 1) * listing->options->column_offset * INDENT_WIDTH;
	if (state->fiber != fiber)
		print_stack_switch(listing, fiber);
	state->fiber = fiber;
}

static bool wants_backtrace(const struct listing *listing, const struct event *event)
{
	return listing->filter && event->kind == EVENT_ENTRY && !(event->flags & EVENT_EARLIER) &&
	       filter_display(listing->filter, event->function).backtrace;
}

static void print_backtrace(struct listing *listing, const struct event *entry)
{
	struct backtrace *backtrace = &listing->backtrace;
	struct text *out = &listing->output->text;

	if (!backtrace_find(backtrace, listing->stream, entry))
		return;
	for (size_t i = 0; i + 1 < backtrace->functions.count; i++) {
		uint32_t function = backtrace->functions.items[i];

		line_format_note_fields(&listing->format, "backtrace", entry->thread, out);
		text_repeat(out, ' ', listing->margin);
		line_format_comment(&listing->format, out, "[%2zu] %s", i,
				    listing->trace->functions.items[function].name);
		end_line(listing);
	}
}

static uint64_t take_delta(struct listing *listing, const struct call_line *line)
{
	uint64_t *last_time = &listing->threads.items[listing->thread].last_time;
	uint64_t time = line->first->time;
	uint64_t delta = *last_time && *last_time <= time ? time - *last_time : NO_VALUE;

	*last_time = time;
	return delta;
}

static void note_hidden(struct listing *listing, const struct call_line *line)
{
	const struct event *exit = line->exit;

	if (exit && exit->flags & EVENT_UNFINISHED)
		*vector_add(&listing->unfinished) = (struct unfinished_call){
			line->stream, exit->thread, exit->depth, exit->function};
}

static NOT_INLINED void print_in_full(struct listing *listing, const struct call_line *line)
{
	const struct event *event = line->first;
	struct text *out = &listing->output->text;

	if (wants_backtrace(listing, event))
		print_backtrace(listing, event);
	else
		stencils_learn(&listing->stencils, &listing->format, line);
	line_format_fields(&listing->format, line, take_delta(listing, line), out);

	size_t levels = text_deep_marker(out, event->depth);

	text_repeat(out, ' ', listing->margin + levels * INDENT_WIDTH);
	line_format_call(&listing->format, line, out);
	end_line(listing);
}

void listing_add(void *context, const struct call_line *line)
{
	struct listing *listing = context;

	if (UNLIKELY(line->first->flags) && !call_line_is_shown(line)) {
		note_hidden(listing, line);
		return;
	}
	if (UNLIKELY(line->stream != listing->stream || line->first->thread != listing->thread))
		move_to(listing, line->stream, line->first->thread);
	if (LIKELY(stencils_print(&listing->stencils, line, listing->margin,
				  &listing->output->text)))
		output_pump(listing->output);
	else
		print_in_full(listing, line);
}

size_t listing_add_run(void *context, const struct batch *batch)
{
	struct listing *listing = context;

	if (batch->stream != listing->stream || batch->events->thread != listing->thread)
		return 0;
	size_t count = stencils_print_run(&listing->stencils, batch->events, batch->count,
					  listing->margin, &listing->output->text);

	output_pump(listing->output);
	return count;
}

static int by_stream_innermost_first(const void *left, const void *right)
{
	const struct unfinished_call *a = left;
	const struct unfinished_call *b = right;

	return COMPARE(a->stream, b->stream) ?: COMPARE(b->depth, a->depth);
}

static void print_stack_title(struct listing *listing, const struct unfinished_call *call)
{
	struct text *out = &listing->output->text;
	uint32_t fiber = listing->trace->streams.items[call->stream].fiber;

	text_printf(out, "task: %" PRId32, listing->trace->threads.items[call->thread].tid);
	if (fiber)
		text_printf(out, ", fiber %" PRIu32, fiber);
	end_line(listing);
}

void listing_finish(struct listing *listing)
{
	const char *title = listing->trace->is_live
				    ? "ftr is still tracing these functions"
				    : "ftr stopped tracing with remaining functions";
	struct unfinished_call *calls = listing->unfinished.items;
	size_t count = listing->unfinished.count;
	struct text *out = &listing->output->text;

	if (!count)
		return;
	qsort(calls, count, sizeof(*calls), by_stream_innermost_first);
	text_printf(out, "\n%s\n", title);
	text_repeat(out, '=', strlen(title));
	for (size_t i = 0; i < count; i++) {
		if (!i || calls[i].stream != calls[i - 1].stream) {
			end_line(listing);
			print_stack_title(listing, &calls[i]);
		}
		text_printf(out, "[%" PRIu32 "] %s", calls[i].depth,
			    listing->trace->functions.items[calls[i].function].name);
		end_line(listing);
	}
}
