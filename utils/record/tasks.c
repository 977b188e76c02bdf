#include "utils/record/tasks.h"

#include <errno.h>
#include <signal.h>

#include "utils/base/small_file.h"
#include "utils/base/units.h"
#include "utils/record/drain.h"
#include "utils/record/foreign_pids.h"
#include "utils/record/forks.h"
#include "utils/record/kernel_events.h"
#include "utils/record/process_status.h"
#include "utils/record/ring_reader.h"

#define NAME_CHECK_PERIOD NS_PER_S
#define FOREIGN_CHECK_PERIOD NS_PER_S

static uint64_t in_steps(uint64_t time)
{
	return time - time % TRACE_CLOCK_STEP;
}

void tasks_deinit(struct tasks *tasks)
{
	vector_deinit(&tasks->by_ring);
	map_deinit(&tasks->spaces);
	last_calls_deinit(&tasks->last_calls);
}

static struct address_space *join_space(struct tasks *tasks, uint32_t serial)
{
	const uint64_t *known = map_find(&tasks->spaces, serial);
	struct address_space *space =
		known ? (void *)(uintptr_t)*known : xcalloc(1, sizeof(*space));

	space->serial = serial;
	space->task_count++;
	map_set(&tasks->spaces, serial, (uintptr_t)space);
	return space;
}

static void leave_space(struct tasks *tasks, struct address_space *space)
{
	if (--space->task_count)
		return;
	vector_for_each(fiber, &space->fibers)
		stack_destroy(*fiber, &tasks->shop->outlet);
	vector_deinit(&space->fibers);
	vector_deinit(&space->announced);
	map_remove(&tasks->spaces, space->serial);
	free(space);
}

static void add_to_trace(struct workshop *shop, struct task *task)
{
	uint64_t start = in_steps(tick_clock_time(&shop->clock, task->owner.start_ticks));

	memcpy(task->name, task->owner.name, sizeof(task->owner.name));
	task->description = (struct trace_thread){
		.pid = task->owner.pid,
		.tid = task->owner.tid,
		.parent_pid = task->owner.parent_pid,
		.program = functions_module_id(shop->sites.functions, task->owner.program),
		.name = task->name,
		.start_time = start,
		.end_time = start,
	};
	/* Records that have no times must still come before every time that they are read up to. */
	task->cursor.time = shop->outlet.counts ? 0 : start;
	task->thread = trace_writer_add_thread(shop->outlet.writer, &task->description);
	filter_add_thread(shop->outlet.filter, &task->description);
	if (!task->owner.has_foreign_pids)
		kernel_activity_begin_thread(shop->outlet.kernel, task->thread, task->owner.tid,
					     start);
}

/* An exec ends every thread of its process, and a tid is used again only after its thread ended. */
static void end_predecessors(struct tasks *tasks, const struct task *new)
{
	for_each_task(old, tasks) {
		bool is_replaced =
			old->owner.pid == new->owner.pid && old->owner.image != new->owner.image;

		if (old->has_ended || old->owner.has_foreign_pids || new->owner.has_foreign_pids ||
		    old->owner.serial > new->owner.serial ||
		    (!is_replaced && old->owner.tid != new->owner.tid))
			continue;
		old->has_ended = true;
		if (is_replaced)
			old->description.end_time = new->description.start_time;
	}
}

static void inherit_calls(struct tasks *tasks, struct task *task)
{
	uint32_t ring = task->owner.fork_ring;

	if (forks_inherit(tasks->shop, task) || ring >= tasks->by_ring.count ||
	    !tasks->by_ring.items[ring])
		return;
	drain_until(tasks, tasks->by_ring.items[ring], task->description.start_time);
	forks_inherit(tasks->shop, task);
}

static void adopt(struct tasks *tasks, uint32_t ring)
{
	struct task *task = xcalloc(1, sizeof(*task));

	ring_cursor_init(&task->cursor, tasks->arena, ring);
	task->owner = *task->cursor.ring;
	add_to_trace(tasks->shop, task);
	task->space = join_space(tasks, task->owner.process);
	task->home = stack_create(task->thread, false);
	task->home->low = task->owner.stack_low;
	task->home->high = task->owner.stack_high;
	end_predecessors(tasks, task);
	tasks->by_ring.items[ring] = task;
	tasks->count++;
	if (task->owner.fork)
		inherit_calls(tasks, task);
}

struct newcomer {
	uint32_t serial;
	uint32_t ring;
};

static int compare_serials(const void *a, const void *b)
{
	return COMPARE(((const struct newcomer *)a)->serial, ((const struct newcomer *)b)->serial);
}

static bool has_newcomers(const struct tasks *tasks, uint32_t announced)
{
	return announced != tasks->rings_announced && !tasks->is_closing;
}

/* In the order of their coming, so that a parent is there before its child. NULL is any space. */
static void adopt_newcomers(struct tasks *tasks, const struct address_space *space)
{
	const struct ring *rings = tasks->arena->session->rings;
	VECTOR(struct newcomer) newcomers = {0};

	vector_extend_to(&tasks->by_ring, arena_rings_used(tasks->arena));
	for (uint32_t i = 0; i < tasks->by_ring.count; i++) {
		if (!tasks->by_ring.items[i] && LOAD(rings[i].state) == RING_ACTIVE &&
		    (!space || rings[i].process == space->serial))
			*vector_add(&newcomers) = (struct newcomer){rings[i].serial, i};
	}
	vector_sort(&newcomers, compare_serials);
	vector_for_each(newcomer, &newcomers) {
		if (!tasks->by_ring.items[newcomer->ring])
			adopt(tasks, newcomer->ring);
	}
	vector_deinit(&newcomers);
}

void tasks_adopt(struct tasks *tasks)
{
	uint32_t announced = LOAD(tasks->arena->session->rings_announced);

	if (!has_newcomers(tasks, announced))
		return;
	tasks->rings_announced = announced;
	adopt_newcomers(tasks, NULL);
}

void tasks_adopt_threads(struct tasks *tasks, const struct address_space *space)
{
	if (has_newcomers(tasks, LOAD(tasks->arena->session->rings_announced)))
		adopt_newcomers(tasks, space);
}

static void update_description(const struct tasks *tasks, struct task *task)
{
	trace_writer_update_thread(tasks->shop->outlet.writer, task->thread, &task->description);
}

static void rename_task(const struct tasks *tasks, struct task *task, const char *name, size_t size)
{
	char terminated[sizeof(task->name)] = "";

	memcpy(terminated, name, MIN(size, sizeof(terminated) - 1));
	if (strcmp(terminated, task->name) == 0)
		return;
	memcpy(task->name, terminated, sizeof(terminated));
	update_description(tasks, task);
}

static void take_given_name(const struct tasks *tasks, struct task *task)
{
	char *name = task->owner.name;

	if (memcmp(name, task->cursor.ring->name, sizeof(task->owner.name)) == 0)
		return;
	memcpy(name, task->cursor.ring->name, sizeof(task->owner.name));
	rename_task(tasks, task, name, sizeof(task->owner.name));
}

static void take_reported_name(const struct tasks *tasks, struct task *task)
{
	const char *name = kernel_activity_take_name(tasks->shop->outlet.kernel, task->thread);

	if (name)
		rename_task(tasks, task, name, strlen(name));
}

static enum process_end process_end_of(const struct tasks *tasks, const struct task *task)
{
	return LOAD(tasks->arena->session->process_ends[(uint32_t)task->owner.pid % MAX_PIDS]);
}

/* prctl changes a name without the runtime's knowing. So does an exec, which must not count. */
static void take_kernel_name(const struct tasks *tasks, struct task *task)
{
	const struct session *session = tasks->arena->session;
	AUTO_FREE char *path = xasprintf("/proc/%d/task/%d/comm", task->owner.pid, task->owner.tid);
	AUTO_FREE char *name = read_small_file(path);

	if (name && process_end_of(tasks, task) != END_BY_EXEC &&
	    LOAD(session->rings_announced) == tasks->rings_announced)
		rename_task(tasks, task, name, strcspn(name, "\n"));
}

/* A thread whose numbers are in use in another namespace too lasts as long as both. */
static void check_foreign_tasks(struct tasks *tasks)
{
	struct map pids = {0};
	struct map threads = {0};

	for_each_task(task, tasks) {
		if (task->owner.has_foreign_pids && !task->has_ended)
			map_set(&pids, task->owner.pid, true);
	}
	if (pids.count && find_foreign_threads(&pids, &threads)) {
		for_each_task(task, tasks) {
			if (task->owner.has_foreign_pids &&
			    !map_find(&threads, map_pair_key(task->owner.pid, task->owner.tid)))
				task->has_ended = true;
		}
	}
	map_deinit(&pids);
	map_deinit(&threads);
}

void tasks_check(struct tasks *tasks, uint64_t now)
{
	const struct session *session = tasks->arena->session;

	/* That reads all of /proc, so it is rare unless a thread is waiting for a ring. */
	if (now >= tasks->next_foreign_check ||
	    LOAD(session->sweeps_wanted) != session->sweeps_done) {
		tasks->next_foreign_check = now + FOREIGN_CHECK_PERIOD;
		check_foreign_tasks(tasks);
	}
	for_each_task(task, tasks) {
		take_given_name(tasks, task);
		take_reported_name(tasks, task);
		if (task->has_ended || task->owner.has_foreign_pids)
			continue;
		task->has_ended =
			tgkill(task->owner.pid, task->owner.tid, 0) != 0 && errno != EPERM;
		if (task->has_ended)
			continue;
		task->description.end_time = in_steps(now);
		if (now >= task->next_name_check) {
			task->next_name_check = now + NAME_CHECK_PERIOD;
			take_kernel_name(tasks, task);
		}
	}
}

void tasks_end_process(struct tasks *tasks, int32_t pid, uint64_t time)
{
	for_each_task(task, tasks) {
		if (task->has_ended || task->owner.pid != pid || task->owner.has_foreign_pids)
			continue;
		task->has_ended = true;
		task->process_end = in_steps(time);
	}
}

void tasks_close(struct tasks *tasks, uint64_t time)
{
	tasks->is_closing = true;
	for_each_task(task, tasks) {
		if (!task->has_ended && !task->owner.has_foreign_pids)
			task->process_end = in_steps(time);
		task->has_ended = true;
		task->cursor.is_last_lap = true;
	}
}

/* Not by a crash or a kill, and not by the end of the recording. */
static bool has_ended_cleanly(const struct tasks *tasks, const struct task *task)
{
	const struct ring *owner = &task->owner;
	uint64_t exit_code = 0;
	/* Read first: if the process exits meanwhile, it has left word. */
	bool process_is_there =
		owner->has_foreign_pids
			? owner->tid != owner->pid
			: process_stat_field(owner->pid, STAT_EXIT_CODE, &exit_code);
	enum process_end end = process_end_of(tasks, task);

	if (end != END_UNKNOWN)
		return end != END_BY_SIGNAL;
	return process_is_there && !tasks->is_closing && !WIFSIGNALED((int)exit_code);
}

/* Calls that may have returned without a record. Any other is still running. */
static void estimate_ends(struct tasks *tasks, struct task *task)
{
	struct outlet *outlet = &tasks->shop->outlet;
	size_t open = task->stack ? task->stack->frames.count : 0;
	size_t depth = open;

	while (depth && stack_may_have_returned(task->stack, outlet, depth))
		depth--;
	if (depth < open && has_ended_cleanly(tasks, task))
		stack_unwind(task->stack, outlet, depth, task->description.end_time);
}

static void end_open_calls(struct tasks *tasks, struct task *task)
{
	struct workshop *shop = tasks->shop;
	uint64_t unwind_ticks = task->cursor.ring->unwind_ticks;
	uint64_t *end = &task->description.end_time;

	if (unwind_ticks && task->stack) {
		*end = MAX(in_steps(tick_clock_time(&shop->clock, unwind_ticks)),
			   task->cursor.time);
		stack_unwind(task->stack, &shop->outlet, 0, *end);
	}
	add_last_kernel_events(shop, task);
	/* With no call open, it may have ended long before anybody looked. */
	if (stack_top(task->stack) || task->owner.tid == task->owner.pid)
		*end = MAX(*end, unwind_ticks ? 0 : task->process_end);
	*end = MAX(*end, task->cursor.time);
	estimate_ends(tasks, task);
	if (task->owner.pid == tasks->program_pid)
		last_calls_add(&tasks->last_calls, task, shop->sites.functions);
}

void tasks_retire(struct tasks *tasks, struct task *task)
{
	struct ring *ring = task->cursor.ring;

	take_given_name(tasks, task);
	end_open_calls(tasks, task);
	take_reported_name(tasks, task);
	update_description(tasks, task);
	if (task->stack)
		task->stack->runner = NULL;
	stack_destroy(task->home, &tasks->shop->outlet);
	kernel_activity_end_thread(tasks->shop->outlet.kernel, task->thread);
	leave_space(tasks, task->space);
	text_deinit(&task->cursor.payload);
	vector_deinit(&task->cursor.readings.all);
	vector_deinit(&task->cursor.pauses);
	free(task);
	tasks->by_ring.items[ring - tasks->arena->session->rings] = NULL;
	tasks->count--;
	if (!tasks->is_closing)
		STORE(ring->state, RING_FREE);
}

void tasks_describe(struct tasks *tasks)
{
	for_each_task(task, tasks)
		update_description(tasks, task);
}

void tasks_release_settled_events(struct tasks *tasks, uint64_t now)
{
	struct outlet *outlet = &tasks->shop->outlet;

	outlet_flush(outlet);
	for_each_task(task, tasks) {
		if (task->stack && !outlet_awaits_change(outlet, &task->stack->stream, now))
			outlet_release(outlet, &task->stack->stream);
	}
}

void tasks_release_events(struct tasks *tasks)
{
	tasks_release_settled_events(tasks, UINT64_MAX);
}
