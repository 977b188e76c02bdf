#include "utils/analysis/fold.h"

#define MAX_HELD_PAYLOAD ((size_t)16 << 20)

struct held_line {
	struct event first; /* the payloads of both are copies */
	struct event exit;
	uint64_t repeats;
	size_t span; /* if it ends a call that was held from its start: the lines of that call */
	enum line_kind kind;
};

struct folder {
	line_fn *take;
	void *context;
	bool ignore_values;
	uint32_t stream;
	VECTOR(struct held_line) lines;
	size_t payload_size;
	size_t passed_on;      /* lines before those that are held */
	VECTOR(size_t) starts; /* of the open calls, counting the lines passed on too */
};

struct folder *folder_create(line_fn *take, void *context, bool ignore_values)
{
	struct folder *folder = xcalloc(1, sizeof(*folder));

	folder->take = take;
	folder->context = context;
	folder->ignore_values = ignore_values;
	return folder;
}

static void release(struct folder *folder, const struct held_line *line)
{
	folder->payload_size -= line->first.payload_size + line->exit.payload_size;
	free((void *)line->first.payload);
	free((void *)line->exit.payload);
}

void folder_destroy(struct folder *folder)
{
	if (!folder)
		return;
	vector_for_each(line, &folder->lines)
		release(folder, line);
	vector_deinit(&folder->lines);
	vector_deinit(&folder->starts);
	free(folder);
}

static bool ends_call(enum line_kind kind)
{
	return kind == LINE_LEAF || kind == LINE_CLOSE;
}

static void pass_on(struct folder *folder, size_t count)
{
	struct held_line *lines = folder->lines.items;

	if (!count)
		return;
	for (const struct held_line *line = lines; line < lines + count; line++) {
		folder->take(folder->context,
			     &(struct call_line){line->kind, folder->stream, &line->first,
						 ends_call(line->kind) ? &line->exit : NULL,
						 line->repeats});
		release(folder, line);
	}
	folder->lines.count -= count;
	folder->passed_on += count;
	memmove(lines, lines + count, folder->lines.count * sizeof(*lines));
}

void folder_flush(struct folder *folder)
{
	pass_on(folder, folder->lines.count);
	folder->starts.count = 0;
}

static struct event copy_event(struct folder *folder, const struct event *event)
{
	struct event copy = event ? *event : (struct event){0};

	copy.flags &= ~EVENT_WEIGHTED;
	if (folder->ignore_values)
		copy.payload_size = 0;
	copy.payload = copy.payload_size ? xmemdup(copy.payload, copy.payload_size) : NULL;
	folder->payload_size += copy.payload_size;
	return copy;
}

static bool is_same_payload(const struct event *a, const struct event *b)
{
	return a->payload_size == b->payload_size &&
	       (!a->payload_size || memcmp(a->payload, b->payload, a->payload_size) == 0);
}

static bool is_same_line(const struct held_line *a, const struct held_line *b)
{
	return a->kind == b->kind && a->kind != LINE_MARK &&
	       a->first.function == b->first.function && a->first.thread == b->first.thread &&
	       a->first.flags == b->first.flags && a->exit.flags == b->exit.flags &&
	       is_same_payload(&a->first, &b->first) && is_same_payload(&a->exit, &b->exit);
}

/* The counts on the first and last lines are those of the run itself, and may differ. */
static bool is_same_call(const struct held_line *run, const struct held_line *call, size_t span)
{
	for (size_t i = 0; i < span; i++) {
		if (!is_same_line(&run[i], &call[i]))
			return false;
		if (i > 0 && i < span - 1 && run[i].repeats != call[i].repeats)
			return false;
	}
	return true;
}

/* Adds the call that has just ended to the run before it, if they are identical. */
static void fold_last_call(struct folder *folder)
{
	size_t span = vector_last(&folder->lines)->span;

	if (!span || folder->lines.count < 2 * span)
		return;
	struct held_line *call = folder->lines.items + folder->lines.count - span;
	struct held_line *run = call - span;

	if (run[span - 1].span != span || !is_same_call(run, call, span))
		return;
	for (size_t i = 0; i < span; i++) {
		run[i].exit.duration += call[i].exit.duration;
		release(folder, &call[i]);
	}
	run[span - 1].repeats = ++run[0].repeats;
	folder->lines.count -= span;
}

void folder_add(void *context, const struct call_line *line)
{
	struct folder *folder = context;

	if (line->stream != folder->stream)
		folder_flush(folder);
	folder->stream = line->stream;

	size_t position = folder->passed_on + folder->lines.count;
	size_t span = line->kind == LINE_LEAF;

	if (line->kind == LINE_OPEN)
		vector_push(&folder->starts, position);
	if (line->kind == LINE_CLOSE && folder->starts.count)
		span = position + 1 - folder->starts.items[--folder->starts.count];
	*vector_add(&folder->lines) = (struct held_line){
		.first = copy_event(folder, line->first),
		.exit = copy_event(folder, line->exit),
		.repeats = 1,
		.span = span,
		.kind = line->kind,
	};
	fold_last_call(folder);
	if (folder->lines.count >= FOLD_WINDOW || folder->payload_size > MAX_HELD_PAYLOAD)
		pass_on(folder, (folder->lines.count + 1) / 2);
}
