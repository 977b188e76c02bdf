#include "utils/analysis/slow_lines.h"

void slow_lines_init(struct slow_lines *slow, const struct trace *trace, size_t limit)
{
	*slow = (struct slow_lines){.limit = limit};
	vector_extend_to(&slow->lists, trace->names.count);
	vector_for_each(function, &trace->functions)
		vector_push(&slow->list_of, &slow->lists.items[function->name_id]);
}

void slow_lines_deinit(struct slow_lines *slow)
{
	vector_for_each(list, &slow->lists)
		vector_deinit(&list->calls);
	vector_deinit(&slow->lists);
	vector_deinit(&slow->list_of);
}

static int slowest_first(const void *left, const void *right)
{
	const struct slow_line *a = left;
	const struct slow_line *b = right;

	if (a->duration != b->duration)
		return COMPARE(b->duration, a->duration);
	return COMPARE(a->end_time, b->end_time) ?: COMPARE(b->number, a->number);
}

static void keep_slowest(struct slow_list *list, size_t limit)
{
	vector_sort(&list->calls, slowest_first);
	if (list->calls.count < limit)
		return;
	list->calls.count = limit;
	list->threshold = vector_last(&list->calls)->duration + 1;
}

void slow_lines_add(struct slow_lines *slow, const struct call_line *line, uint64_t number)
{
	const struct event *exit = line->exit;
	struct slow_list *list = slow->list_of.items[exit->function];

	if (exit->flags & EVENT_INHERITED)
		return;
	*vector_add(&list->calls) =
		(struct slow_line){exit->duration, exit->time, number, line->stream};
	if (list->calls.count / 2 >= slow->limit)
		keep_slowest(list, slow->limit);
}

void slow_lines_finish(struct slow_lines *slow)
{
	vector_for_each(list, &slow->lists)
		keep_slowest(list, slow->limit);
}
