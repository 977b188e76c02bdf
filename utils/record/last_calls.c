#include "utils/record/last_calls.h"

#include "utils/base/escape.h"

#define MOST_LINES 40

void last_calls_deinit(struct last_calls *calls)
{
	for (size_t i = 0; i < LAST_CALLS_THREADS; i++)
		free(calls->threads[i].lines);
	*calls = (struct last_calls){0};
}

/* Appends the innermost call below `depth`, once for a whole recursion. Returns the depth left. */
static size_t describe_call(const struct stack *stack, size_t depth,
			    const struct functions *functions, struct text *out)
{
	const struct frame *frames = stack->frames.items;
	uint32_t function = frames[depth - 1].function;
	const char *name = functions->known.items[function].name;
	size_t rest = depth - 1;

	while (rest && frames[rest - 1].function == function)
		rest--;
	text_printf(out, "  [%zu] ", stack->frames.count - depth);
	text_escape_string(out, name);
	if (depth - rest > 1)
		text_printf(out, " (%zu calls deep)", depth - rest);
	text_putc(out, '\n');
	return rest;
}

static char *describe_thread(const struct task *task, const struct functions *functions)
{
	struct text out = {0};
	size_t depth = task->stack->frames.count;

	text_printf(&out, "thread %d (", task->owner.tid);
	text_escape_string(&out, task->name);
	text_puts(&out, "):\n");
	for (int line = 0; depth && line < MOST_LINES; line++)
		depth = describe_call(task->stack, depth, functions, &out);
	if (depth)
		text_printf(&out, "  and %zu more\n", depth);
	return text_take(&out);
}

void last_calls_add(struct last_calls *calls, const struct task *task,
		    const struct functions *functions)
{
	size_t place = 0;

	/* What was open at an exec has nothing to do with a later crash. */
	if (task->owner.image > calls->image) {
		last_calls_deinit(calls);
		calls->image = task->owner.image;
	}
	if (task->owner.image < calls->image || !stack_top(task->stack))
		return;
	calls->thread_count++;
	while (place < LAST_CALLS_THREADS && calls->threads[place].time > task->cursor.time)
		place++;
	if (place == LAST_CALLS_THREADS)
		return;
	free(calls->threads[LAST_CALLS_THREADS - 1].lines);
	for (size_t i = LAST_CALLS_THREADS - 1; i > place; i--)
		calls->threads[i] = calls->threads[i - 1];
	calls->threads[place].time = task->cursor.time;
	calls->threads[place].lines = describe_thread(task, functions);
}

void last_calls_describe(const struct last_calls *calls, struct text *out)
{
	for (size_t i = 0; i < MIN(calls->thread_count, LAST_CALLS_THREADS); i++)
		text_puts(out, calls->threads[i].lines);
	if (calls->thread_count > LAST_CALLS_THREADS)
		text_printf(out, "and %zu more threads\n",
			    calls->thread_count - LAST_CALLS_THREADS);
}
