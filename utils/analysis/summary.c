#include "utils/analysis/summary.h"

#include <inttypes.h>
#include <sys/wait.h>

#include "utils/analysis/fields.h"
#include "utils/analysis/functions.h"
#include "utils/analysis/task_tree.h"
#include "utils/base/escape.h"
#include "utils/base/units.h"
#include "utils/trace/directory.h"

#define KEY_WIDTH 19
#define MAX_LISTED_TASKS 32
#define BYTES_PER_MB (1024.0 * 1024.0)

static void put_heading(const char *section, struct text *out)
{
	size_t start = out->length + strlen("# ");

	text_printf(out, "# %s information", section);
	size_t width = out->length - start;

	text_puts(out, "\n# ");
	text_repeat(out, '=', width);
	text_putc(out, '\n');
}

static void put_key(const char *key, struct text *out)
{
	text_puts(out, "# ");
	text_escape_string(out, key);
	text_repeat(out, ' ', KEY_WIDTH - MIN(strlen(key), KEY_WIDTH));
	text_puts(out, " : ");
}

PRINTF_LIKE(3, 4) static void put_line(struct text *out, const char *key, const char *format, ...)
{
	AUTO_TEXT struct text value = {0};
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&value, format, arguments);
	va_end(arguments);
	put_key(key, out);
	text_escape(out, value.data, value.length, 0);
	text_putc(out, '\n');
}

/* Sections that a newer ftr may add go with the process. */
static void put_facts(const struct trace *trace, bool of_system, struct text *out)
{
	vector_for_each(fact, &trace->facts)
		if ((strcmp(fact->section, "system") == 0) == of_system)
			put_line(out, fact->key, "%s", fact->value);
}

static void put_task_list(const struct trace *trace, struct text *out)
{
	size_t count = trace->threads.count;

	put_line(out, "number of tasks", "%zu", count);
	if (!count)
		return;
	put_key("task list", out);
	for (size_t i = 0; i < MIN(count, MAX_LISTED_TASKS); i++)
		text_printf(out, "%s%" PRId32 "(%s)", i ? ", " : "", trace->threads.items[i].tid,
			    trace->threads.items[i].name);
	if (count > MAX_LISTED_TASKS)
		text_printf(out, " and %zu more (see --task)", count - MAX_LISTED_TASKS);
	text_putc(out, '\n');
}

static void put_program(const struct trace *trace, struct text *out)
{
	if (!trace->threads.count || trace->threads.items[0].program == NO_ID)
		return;
	const struct trace_module *module = &trace->modules.items[trace->threads.items[0].program];

	if (!trace_fact(trace, "exe image"))
		put_line(out, "exe image", "%s", module->path);
	if (!trace_fact(trace, "build id") && *module->build_id)
		put_line(out, "build id", "%s", module->build_id);
}

static void put_exit_status(const struct trace *trace, struct text *out)
{
	int status = trace->status.wait_status;

	if (trace_fact(trace, "exit status"))
		return;
	if (!trace->status.finished)
		put_line(out, "exit status", "unknown");
	else if (WIFSIGNALED(status))
		put_line(out, "exit status", "terminated by signal: %d (%s)", WTERMSIG(status),
			 strsignal(WTERMSIG(status)));
	else
		put_line(out, "exit status", "exited with code: %d", WEXITSTATUS(status));
}

static void put_losses(const struct trace *trace, struct text *out)
{
	string_vector sentences = {0};

	trace_describe_losses(trace, &sentences);
	if (!sentences.count)
		put_line(out, "losses", "none");
	vector_for_each(sentence, &sentences)
		put_line(out, "losses", "%s", *sentence);
	string_vector_deinit(&sentences);
}

static void put_culled(const struct trace *trace, struct text *out)
{
	vector_for_each(note, &trace->notes) {
		if (note->kind != NOTE_CULLED)
			continue;
		put_key("culled", out);
		text_printf(out, "%s at ", trace->functions.items[note->function].name);
		text_duration_short(out, note->time - MIN(trace->start_time, note->time));
		text_printf(out, " (%" PRIu64 " ns a call)\n", note->value);
	}
}

static void put_recording(const struct trace *trace, struct text *out)
{
	const char *ending = trace->status.finished ? "finished" : "cut short";
	size_t fibers = 0;

	vector_for_each(stream, &trace->streams)
		fibers += stream->fiber != 0;
	put_line(out, "recording", "%s", trace->is_live ? "in progress" : ending);
	put_line(out, "format version", "%" PRIu32, trace->format_version);
	put_line(out, "clock step", "%" PRIu32 " ns", trace->clock_step);
	put_key("time span", out);
	text_duration_short(out, trace->end_time - MIN(trace->start_time, trace->end_time));
	text_putc(out, '\n');
	put_line(out, "events", "%" PRIu64, trace->event_count);
	put_line(out, "functions", "%zu", trace->functions.count);
	if (fibers)
		put_line(out, "fibers", "%zu", fibers);
	put_line(out, "size on disk", "%" PRIu64 " bytes",
		 trace->size_on_disk + side_files_size(trace->directory));
	put_key("pauses by ftr", out);
	text_printf(out, "%" PRIu64 " (", trace->status.waits);
	text_duration_short(out, trace->status.wait_time);
	text_puts(out, ")\n");
	put_losses(trace, out);
	put_culled(trace, out);
}

void summary_of_trace(const struct trace *trace, struct text *out)
{
	put_heading("system", out);
	put_facts(trace, true, out);
	text_puts(out, "#\n");
	put_heading("process", out);
	put_task_list(trace, out);
	put_program(trace, out);
	put_exit_status(trace, out);
	put_facts(trace, false, out);
	text_puts(out, "#\n");
	put_heading("trace", out);
	put_recording(trace, out);
}

/* By thread; a fiber counts for the first that ran it. The caller frees the array. */
static uint64_t *bytes_on_disk(const struct trace *trace)
{
	uint64_t *sizes = xcalloc(trace->threads.count + 1, sizeof(*sizes));

	vector_for_each(stream, &trace->streams)
		for_each_chunk(at, &stream->chunks, 0, stream->chunks.count)
			sizes[stream->thread] += at->chunk.file_size;
	return sizes;
}

void summary_of_tasks(const struct trace *trace, const struct filter *filter, struct text *out)
{
	static const char *const flags[] = {
		[TASK_FIRST] = "FS", [TASK_THREAD] = "", [TASK_FORK] = "F", [TASK_EXEC] = "S"};
	AUTO_FREE uint64_t *sizes = bytes_on_disk(trace);
	int width = (int)tid_width(trace);
	task_tree tree = {0};

	text_printf(out, "#         TIMESTAMP       FLAGS  %*s    TASK              DATA SIZE\n",
		    width, "TID");
	task_tree_build(trace, filter, &tree);
	vector_for_each(task, &tree) {
		const struct trace_thread *thread = &trace->threads.items[task->thread];

		text_timestamp(out, thread->start_time, 24);
		text_printf(out, "  %-5s  [%*" PRId32 "]  %-16s %10.3f MB\n", flags[task->origin],
			    width, thread->tid, thread->name,
			    (double)sizes[task->thread] / BYTES_PER_MB);
	}
	vector_deinit(&tree);
}

static int by_place(const void *left, const void *right)
{
	const struct trace_function *a = left;
	const struct trace_function *b = right;

	if (a->module != b->module)
		return COMPARE(a->module, b->module);
	return COMPARE(a->offset, b->offset) ?: strcmp(a->name, b->name);
}

void summary_of_symbols(const struct trace *trace, struct text *out)
{
	size_t count = trace->functions.count;

	if (!count)
		return;
	AUTO_FREE struct trace_function *sorted =
		xmemdup(trace->functions.items, count * sizeof(*sorted));
	size_t number = 0;

	qsort(sorted, count, sizeof(*sorted), by_place);
	for (const struct trace_function *at = sorted; at < sorted + count; at++) {
		if (at == sorted || at->module != at[-1].module) {
			const char *module = trace->modules.items[at->module].name;

			text_printf(out, "%sSymbols of %s\n", at == sorted ? "" : "\n", module);
			text_repeat(out, '=', strlen("Symbols of ") + strlen(module));
			text_putc(out, '\n');
			number = 0;
		}
		text_printf(out, "[%2zu] 0x%" PRIx64 ": %s (size: %" PRIu32 ")", number++,
			    at->offset, at->name, at->size);
		text_location(out, " [", at, "]");
		text_putc(out, '\n');
	}
}
