#include "utils/analysis/task_tree.h"

#include "utils/base/map.h"

struct relative {
	uint32_t thread;
	uint32_t parent; /* these three are indexes among the relatives, or NO_ID */
	uint32_t first_child;
	uint32_t next_sibling;
	enum task_origin origin;
};

static int by_start(const void *left, const void *right, void *context)
{
	const struct trace_thread *threads = context;
	uint32_t a = ((const struct relative *)left)->thread;
	uint32_t b = ((const struct relative *)right)->thread;

	return COMPARE(threads[a].start_time, threads[b].start_time) ?: COMPARE(a, b);
}

/* `processes` maps each pid to its latest program so far. A parent always started earlier. */
static void find_parent(const struct trace *trace, const struct map *processes,
			const struct relative *relatives, struct relative *child)
{
	const struct trace_thread *thread = &trace->threads.items[child->thread];
	const uint64_t *own = map_find(processes, (uint32_t)thread->pid);
	const uint64_t *forker = map_find(processes, (uint32_t)thread->parent_pid);

	if (own && thread->tid != thread->pid) {
		child->origin = TASK_THREAD;
		child->parent = *own;
	} else if (own && (!forker || trace->threads.items[relatives[*own].thread].parent_pid ==
					      thread->parent_pid)) {
		child->origin = TASK_EXEC;
		child->parent = *own;
	} else if (forker) {
		child->origin = TASK_FORK;
		child->parent = *forker;
	}
}

/* Returns the first of those that have no parent. */
static uint32_t link_relatives(const struct trace *trace, struct relative *relatives, size_t count)
{
	struct map processes = {0};
	uint32_t first = NO_ID;

	for (size_t i = 0; i < count; i++) {
		const struct trace_thread *thread = &trace->threads.items[relatives[i].thread];

		find_parent(trace, &processes, relatives, &relatives[i]);
		if (relatives[i].origin != TASK_THREAD)
			map_set(&processes, (uint32_t)thread->pid, i);
	}
	for (size_t i = count; i--;) {
		uint32_t parent = relatives[i].parent;
		uint32_t *head = parent == NO_ID ? &first : &relatives[parent].first_child;

		relatives[i].next_sibling = *head;
		*head = i;
	}
	map_deinit(&processes);
	return first;
}

void task_tree_build(const struct trace *trace, const struct filter *filter, task_tree *tree)
{
	AUTO_FREE struct relative *relatives =
		xcalloc(trace->threads.count + 1, sizeof(*relatives));
	uint32_t depth = 0;
	size_t count = 0;

	for (size_t i = 0; i < trace->threads.count; i++)
		if (!filter || filter_wants_thread(filter, i))
			relatives[count++] = (struct relative){i, NO_ID, NO_ID, NO_ID, TASK_FIRST};
	qsort_r(relatives, count, sizeof(*relatives), by_start, trace->threads.items);
	for (uint32_t next = link_relatives(trace, relatives, count); next != NO_ID;) {
		const struct relative *at = &relatives[next];

		*vector_add(tree) = (struct task_node){at->thread, depth, at->origin,
						       at->next_sibling == NO_ID};
		if (at->first_child != NO_ID) {
			next = at->first_child;
			depth++;
			continue;
		}
		for (; at->next_sibling == NO_ID && at->parent != NO_ID; depth--)
			at = &relatives[at->parent];
		next = at->next_sibling;
	}
}
