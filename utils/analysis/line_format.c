#include "utils/analysis/line_format.h"

#include <inttypes.h>

#include "utils/analysis/colors.h"
#include "utils/analysis/event_words.h"
#include "utils/analysis/functions.h"
#include "utils/base/units.h"
#include "utils/values/printer.h"

#define DEEP_INDENT_STEP 32

static const struct field columns[REPLAY_FIELDS] = {
	[REPLAY_DURATION] = {"duration", "DURATION ", DURATION_WIDTH, FIELD_DURATION, 0, NULL},
	[REPLAY_TID] = {"tid", "TID  ", 8, FIELD_TID, 0, NULL},
	[REPLAY_ADDRESS] = {"addr", "ADDRESS  ", 12, FIELD_ADDRESS, 0, "address"},
	[REPLAY_TIME] = {"time", "TIMESTAMP    ", 18, FIELD_TIMESTAMP, 0, NULL},
	[REPLAY_DELTA] = {"delta", "TIMEDELTA", DURATION_WIDTH, FIELD_DURATION, 0, NULL},
	[REPLAY_ELAPSED] = {"elapsed", "ELAPSED ", DURATION_WIDTH, FIELD_DURATION, 0, NULL},
	[REPLAY_TASK] = {"task", "TASK NAME", 15, FIELD_TEXT, 0, NULL},
	[REPLAY_MODULE] = {"module", "MODULE NAME", 16, FIELD_TEXT, 0, NULL},
};

const struct field_set replay_fields = {columns, REPLAY_FIELDS, NULL};

void line_format_init(struct line_format *format, const struct reader *reader,
		      struct line_style style)
{
	*format = (struct line_format){
		.reader = reader,
		.style = style,
		.values = value_printer_create(reader->trace, style.arg_names),
		.tid_field = columns[REPLAY_TID],
		.tid_thread = NO_ID,
	};
	format->tid_field.width = tid_width(reader->trace) + 2;
}

void line_format_deinit(struct line_format *format)
{
	value_printer_destroy(format->values);
	text_deinit(&format->tid_cell);
}

static int width_of(const struct line_format *format, enum replay_field field)
{
	return (int)(field == REPLAY_TID ? format->tid_field.width : columns[field].width);
}

void line_format_header(const struct line_format *format, struct text *out)
{
	size_t start = out->length;

	if (!format->style.fields)
		return;
	fields_for_each(i, format->style.fields)
		text_printf(out, " %*s", width_of(format, i), columns[i].title);
	out->data[start] = '#';
	text_puts(out, format->style.srcline ? "   FUNCTION [SOURCE]" : "   FUNCTION");
}

static void put_tid(struct line_format *format, uint32_t thread, struct text *out)
{
	if (UNLIKELY(thread != format->tid_thread)) {
		format->tid_thread = thread;
		format->tid_cell.length = 0;
		text_field(&format->tid_cell, &format->tid_field,
			   (uint32_t)format->reader->trace->threads.items[thread].tid, false);
	}
	text_append(out, format->tid_cell.data, format->tid_cell.length);
}

void line_format_note_fields(struct line_format *format, const char *label, uint32_t thread,
			     struct text *out)
{
	fields_for_each(i, format->style.fields) {
		text_putc(out, ' ');
		if (i == REPLAY_TID && thread != NO_ID)
			put_tid(format, thread, out);
		else
			text_printf(out, "%*s", width_of(format, i),
				    i == REPLAY_DURATION ? label : "");
	}
	if (format->style.fields)
		text_puts(out, " | ");
}

static uint64_t number_of(const struct trace *trace, const struct call_line *line,
			  enum replay_field field, uint64_t delta)
{
	const struct event *event = line->first;

	switch (field) {
	case REPLAY_DURATION:
		if (!line->exit ||
		    trace->functions.items[event->function].origin == ORIGIN_TRACEPOINT)
			return NO_VALUE;
		return line->exit->duration;
	case REPLAY_ADDRESS:
		return line->kind == LINE_MARK ? NO_VALUE
					       : function_address(trace, event->function);
	case REPLAY_TIME:
		return event->time;
	case REPLAY_ELAPSED:
		return event->time - MIN(trace->start_time, event->time);
	default:
		return delta;
	}
}

static const char *module_name(const struct trace *trace, uint32_t function)
{
	return trace->modules.items[trace->functions.items[function].module].name;
}

static void put_words(const struct trace *trace, const struct call_line *line,
		      enum replay_field field, struct text *out)
{
	const char *words = trace->threads.items[line->first->thread].name;

	if (field == REPLAY_MODULE)
		words = line->kind == LINE_MARK ? "" : module_name(trace, line->first->function);
	size_t length = strlen(words);

	text_repeat(out, ' ', columns[field].width - MIN(length, columns[field].width));
	text_append(out, words, length);
}

void line_format_fields(struct line_format *format, const struct call_line *line, uint64_t delta,
			struct text *out)
{
	const struct trace *trace = format->reader->trace;

	if (!format->style.fields)
		return;
	fields_for_each(field, format->style.fields) {
		text_putc(out, ' ');
		if (field == REPLAY_TID)
			put_tid(format, line->first->thread, out);
		else if (columns[field].type == FIELD_TEXT)
			put_words(trace, line, field, out);
		else
			text_field(out, &columns[field], number_of(trace, line, field, delta),
				   format->style.color);
	}
	text_puts(out, " | ");
}

static inline void put_name(const struct line_format *format, uint32_t id, struct text *out)
{
	const struct trace *trace = format->reader->trace;
	const struct trace_function *function = &trace->functions.items[id];

	text_append(out, function->name, function->name_length);
	if (format->style.libname && function->is_library_call) {
		text_putc(out, '@');
		text_puts(out, module_name(trace, id));
	}
}

static const char *trigger_color(const struct line_format *format, uint32_t function)
{
	static const char *const codes[] = {
		[TRIGGER_COLOR_RED] = COLOR_RED,         [TRIGGER_COLOR_GREEN] = COLOR_GREEN,
		[TRIGGER_COLOR_BLUE] = COLOR_BLUE,       [TRIGGER_COLOR_YELLOW] = COLOR_YELLOW,
		[TRIGGER_COLOR_MAGENTA] = COLOR_MAGENTA, [TRIGGER_COLOR_CYAN] = COLOR_CYAN,
		[TRIGGER_COLOR_BOLD] = COLOR_BOLD,       [TRIGGER_COLOR_GRAY] = COLOR_GRAY,
	};

	if (!format->style.color || !format->reader->filter)
		return NULL;
	return codes[filter_display(format->reader->filter, function).color];
}

/* A name demangled in full ends with its own parentheses. */
static bool has_parameter_list(const struct trace_function *function)
{
	static const char call_operator[] = "operator()";
	size_t operator_length = sizeof(call_operator) - 1;
	const char *end = function->name + function->name_length;

	if (!function->name_length || end[-1] != ')')
		return false;
	return function->name_length < operator_length ||
	       strcmp(end - operator_length, call_operator) != 0;
}

static void put_entry(const struct line_format *format, const struct event *entry, struct text *out)
{
	const char *color = trigger_color(format, entry->function);
	bool has_values = entry->payload_size && !format->style.no_args;

	if (color)
		text_puts(out, color);
	put_name(format, entry->function, out);
	if (color)
		text_puts(out, COLOR_RESET);
	if (!has_values &&
	    has_parameter_list(&format->reader->trace->functions.items[entry->function]))
		return;
	text_putc(out, '(');
	if (has_values)
		value_printer_print(format->values, entry, out);
	text_putc(out, ')');
}

static bool put_result(const struct line_format *format, const struct event *exit, struct text *out)
{
	size_t start = out->length;

	if (!exit->payload_size || format->style.no_args)
		return false;
	text_puts(out, " = ");
	if (value_printer_print(format->values, exit, out))
		return true;
	out->length = start;
	return false;
}

static inline void open_comment(const struct line_format *format, struct text *out)
{
	if (format->style.color)
		text_puts(out, COLOR_GRAY);
	text_puts(out, "/* ");
}

static inline void close_comment(const struct line_format *format, struct text *out)
{
	text_puts(out, " */");
	if (format->style.color)
		text_puts(out, COLOR_RESET);
}

void line_format_comment(const struct line_format *format, struct text *out, const char *words, ...)
{
	va_list arguments;

	open_comment(format, out);
	va_start(arguments, words);
	text_vprintf(out, words, arguments);
	va_end(arguments);
	close_comment(format, out);
}

/* How the call ended, if it did not simply return; otherwise NULL. */
static const char *exit_remark(const struct event *exit)
{
	if (exit->flags & EVENT_UNWOUND)
		return "unwound";
	if (exit->flags & EVENT_ESTIMATED)
		return "end estimated";
	if (exit->flags & EVENT_LATER)
		return "continues";
	return exit->flags & EVENT_UNFINISHED ? "unfinished" : NULL;
}

/* The comment that ends a line: the name after a brace, then whatever is unusual. */
static void put_remarks(const struct line_format *format, const struct call_line *line,
			struct text *out)
{
	const char *remark = line->exit && line->exit->flags ? exit_remark(line->exit) : NULL;
	bool has_name = line->kind == LINE_CLOSE && !format->style.no_comment;
	bool is_folded = line->repeats > 1;

	if (!has_name && !remark && !is_folded)
		return;
	text_putc(out, ' ');
	open_comment(format, out);
	if (has_name)
		put_name(format, line->first->function, out);
	if (has_name && (remark || is_folded))
		text_puts(out, ": ");
	if (remark)
		text_puts(out, remark);
	if (is_folded)
		text_printf(out, "%s%" PRIu64 " times", remark ? ", " : "", line->repeats);
	close_comment(format, out);
}

static void put_mark(const struct line_format *format, const struct event *mark, struct text *out)
{
	open_comment(format, out);
	describe_other_event(out, mark);
	close_comment(format, out);
}

/* Time off the CPU and tracepoints are no code, so they are written as comments. */
static bool put_kernel_event(const struct line_format *format, const struct call_line *line,
			     struct text *out)
{
	const struct event *first = line->first;
	enum function_origin origin =
		format->reader->trace->functions.items[first->function].origin;

	if (!is_off_cpu(origin) && origin != ORIGIN_TRACEPOINT)
		return false;
	open_comment(format, out);
	if (origin == ORIGIN_TRACEPOINT || line->kind == LINE_LEAF)
		put_name(format, first->function, out);
	else if (line->kind == LINE_CLOSE)
		text_puts(out, "linux:sched-in");
	else
		text_printf(out, "linux:sched-out%s",
			    origin == ORIGIN_PREEMPTED ? " (pre-empted)" : "");
	if (first->payload_size && !format->style.no_args) {
		text_puts(out, " (");
		value_printer_print(format->values, first, out);
		text_putc(out, ')');
	}
	if (line->repeats > 1)
		text_printf(out, ": %" PRIu64 " times", line->repeats);
	close_comment(format, out);
	return true;
}

static void put_source(const struct line_format *format, uint32_t id, struct text *out)
{
	const struct trace_function *function = &format->reader->trace->functions.items[id];

	if (!*function->file)
		return;
	text_putc(out, ' ');
	open_comment(format, out);
	text_location(out, "", function, "");
	close_comment(format, out);
}

void line_format_call(const struct line_format *format, const struct call_line *line,
		      struct text *out)
{
	const struct event *first = line->first;

	if (line->kind != LINE_MARK && put_kernel_event(format, line, out))
		return;
	switch (line->kind) {
	case LINE_MARK:
		put_mark(format, first, out);
		return;
	case LINE_OPEN:
		if (UNLIKELY(first->flags & EVENT_EARLIER)) {
			line_format_comment(
				format, out, "inside %s",
				format->reader->trace->functions.items[first->function].name);
			return;
		}
		put_entry(format, first, out);
		text_puts(out, " {");
		break;
	case LINE_LEAF:
		put_entry(format, first, out);
		put_result(format, line->exit, out);
		text_putc(out, ';');
		break;
	case LINE_CLOSE:
		text_putc(out, '}');
		if (put_result(format, line->exit, out))
			text_putc(out, ';');
		break;
	}
	put_remarks(format, line, out);
	if (format->style.srcline && line->kind != LINE_CLOSE)
		put_source(format, first->function, out);
}

size_t text_deep_marker(struct text *out, size_t levels)
{
	if (LIKELY(levels <= MAX_INDENT_LEVELS))
		return levels;
	size_t drawn = (levels - 1) % DEEP_INDENT_STEP + 1;

	text_puts(out, "[+");
	text_decimal(out, levels - drawn, 0);
	text_puts(out, "] ");
	return drawn;
}
