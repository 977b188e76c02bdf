#include "utils/record/recording.h"

#include <sys/shm.h>
#include <sys/wait.h>

#include "utils/base/units.h"
#include "utils/record/drain.h"
#include "utils/record/facts.h"
#include "utils/record/kernel_events.h"
#include "utils/record/process_status.h"

/* A busy thread fills a large ring in about 4 ms. */
#define SHORTEST_SLEEP (50 * NS_PER_US)
#define BUSY_SLEEP (500 * NS_PER_US)
#define LONGEST_SLEEP (10 * NS_PER_MS)
#define CHORE_PERIOD NS_PER_MS
#define SWEEP_PERIOD (20 * NS_PER_MS)
#define FLUSH_PERIOD (250 * NS_PER_MS)
/* How long a descendant may take to find the session after its exec. */
#define EXEC_PATIENCE (500 * NS_PER_MS)
#define WAITING_NOTICE_DELAY (50 * NS_PER_MS)
/* How long a record may take from reading the clock to standing in its ring. */
#define ORDER_MARGIN NS_PER_MS

struct loop {
	struct recording *recording;
	uint64_t now;
	uint64_t next_chores;
	uint64_t next_sweep;
	uint64_t next_flush;
	uint64_t next_counts;
	uint64_t last_activity;
	uint64_t last_user; /* when a process last had the arena mapped */
	uint32_t signals_taken;
	size_t tasks_at_sweep;
	bool has_told_of_waiting;
	bool has_told_of_limit;
	bool has_hook_costs;
	bool is_over;
};

/* The runtime counts the execs that it sees. The kernel, if it may be asked, counts the rest. */
static uint64_t count_lost_programs(struct recording *recording)
{
	struct session *session = recording->arena.session;
	const struct exec_counts *execs = &session->execs;
	int32_t unarrived = (int32_t)(execs->begun - execs->failed - execs->followed);
	int64_t seen = MAX(session->losses[LOST_PROGRAMS], 0) + MAX(unarrived, 0);
	uint64_t all;

	if (kernel_activity_count_execs(recording->kernel, &all))
		return MAX(seen, (int64_t)all - execs->followed);
	return MAX(seen, execs->unseen_exits);
}

void recording_copy_losses(struct recording *recording, bool is_final)
{
	static const enum loss_kind kinds[RUNTIME_LOSSES] = {
		[LOST_CALLS] = LOSS_CALLS,
		[LOST_THREADS] = LOSS_THREADS,
		[LOST_LIBRARY_CALLS] = LOSS_LIBRARY_CALLS,
		[LOST_PATCHES] = LOSS_PATCHES,
		[LOST_TO_SANDBOX] = LOSS_SANDBOXED,
		[LOST_LIBRARIES] = LOSS_LIBRARIES,
		[LOST_EARLY_CALLS] = LOSS_EARLY_CALLS,
	};
	uint64_t *losses = recording->shop.status.losses;

	for (size_t i = 0; i < RUNTIME_LOSSES; i++) {
		int64_t count = LOAD(recording->arena.session->losses[i]);

		if (i != LOST_PROGRAMS)
			losses[kinds[i]] = MAX(count, 0);
	}
	/* A program that is just starting is not lost yet. */
	if (is_final)
		losses[LOSS_PROGRAMS] = MAX(losses[LOSS_PROGRAMS], count_lost_programs(recording));
	losses[LOSS_READINGS] = recording->shop.outlet.lost_readings;
	kernel_activity_count_losses(recording->kernel, &recording->shop.status);
}

/* Applies the switches that signals asked for, each after the calls that came before it. */
static bool drain_with_switches(struct loop *loop, uint64_t horizon)
{
	struct recording *recording = loop->recording;

	for (;; loop->signals_taken++) {
		struct signal_notice *notice =
			&recording->arena.session
				 ->signal_notices[loop->signals_taken % MAX_SIGNAL_NOTICES];
		int number = (int)LOAD(notice->number);
		uint64_t time = number ? tick_clock_time(&recording->shop.clock, notice->ticks)
				       : UINT64_MAX;
		bool is_busy = drain_in_order(&recording->tasks, MIN(time, horizon));

		if (time > horizon)
			return is_busy;
		filter_switch(recording->filter,
			      filter_rules_signal_switch(recording->rules, number), time);
		STORE(notice->number, 0);
	}
}

static bool drain(struct loop *loop)
{
	struct recording *recording = loop->recording;

	tasks_adopt(&recording->tasks);
	if (!filter_has_switches(recording->filter) && !recording->arena.settings.switch_signals)
		return drain_all(&recording->tasks);
	return drain_with_switches(loop, loop->is_over ? UINT64_MAX - 1 : loop->now - ORDER_MARGIN);
}

static void sweep(struct loop *loop)
{
	struct recording *recording = loop->recording;

	tasks_adopt(&recording->tasks);
	tasks_check(&recording->tasks, loop->now);
	add_kernel_events_so_far(&recording->tasks, loop->now);
	planner_sweep(&recording->planner);
	loop->next_sweep = loop->now + SWEEP_PERIOD;
	loop->tasks_at_sweep = recording->tasks.count;
}

static bool has_ended_task(struct tasks *tasks)
{
	for_each_task(task, tasks) {
		if (task->has_ended)
			return true;
	}
	return false;
}

/* A thread found no free ring, and waits for those of ended threads. */
static void sweep_on_demand(struct loop *loop)
{
	struct session *session = loop->recording->arena.session;
	uint32_t wanted = LOAD(session->sweeps_wanted);

	if (wanted == session->sweeps_done)
		return;
	sweep(loop);
	while (has_ended_task(&loop->recording->tasks)) {
		loop->now = tick_clock_update(&loop->recording->shop.clock);
		drain(loop);
	}
	STORE(session->sweeps_done, wanted);
	wake_waiters(&session->sweeps_done);
}

static bool take_signal(void *context, int number)
{
	struct loop *loop = context;
	struct recording *recording = loop->recording;

	if (filter_rules_signal_switch(recording->rules, number) != SWITCH_NONE)
		notice_signal(recording->arena.session, number,
			      tick_clock_ticks(&recording->shop.clock));
	else if (number == SNAPSHOT_SIGNAL && recording->settings->ring_size)
		flight_want_snapshot(&recording->flight, "ftr got SIGUSR2", loop->now);
	else
		return false;
	return true;
}

static void reap(struct loop *loop)
{
	struct recording *recording = loop->recording;

	for (pid_t pid; (pid = child_reap(&recording->child));) {
		tasks_adopt(&recording->tasks);
		tasks_end_process(&recording->tasks, pid, monotonic_ns());
		if (pid != recording->child.pid || recording->exit_time)
			continue;
		recording->exit_time = monotonic_ns();
		notice_end(recording->arena.session, pid, recording->child.wait_status);
	}
}

/* Orphans are not ftr's children. Each has the arena mapped, unless it is in the midst of exec. */
static void await_descendants(struct loop *loop)
{
	struct recording *recording = loop->recording;
	struct exec_counts *execs = &recording->arena.session->execs;
	/* In this order, no exec can slip through. */
	uint32_t ended = LOAD(execs->followed) + LOAD(execs->failed);
	bool has_users = arena_has_users(&recording->arena);
	bool is_anybody_left = has_users || (int32_t)(LOAD(execs->begun) - ended) > 0;

	if (has_users || !loop->last_user)
		loop->last_user = loop->now;
	if (!is_anybody_left || recording->child.is_interrupted ||
	    loop->now - loop->last_user > EXEC_PATIENCE)
		loop->is_over = true;
	if (loop->is_over || !has_users || loop->has_told_of_waiting ||
	    loop->now < recording->exit_time + WAITING_NOTICE_DELAY)
		return;
	loop->has_told_of_waiting = true;
	if (recording->settings->ring_size && WIFSIGNALED(recording->child.wait_status))
		flight_want_snapshot(&recording->flight, "a signal ended the program", loop->now);
	recording->notice(WAITING_FOR_DESCENDANTS);
}

static void write_hook_costs(struct loop *loop)
{
	struct recording *recording = loop->recording;
	struct hook_ticks ticks = recording->arena.session->hook_ticks;

	if (loop->has_hook_costs || !ticks.inside || !ticks.outside)
		return;
	loop->has_hook_costs = true;
	write_fact(recording->writer, "recording", "hook cost inside", "%.1f ns",
		   (double)tick_clock_duration(&recording->shop.clock, ticks.inside) /
			   CALIBRATION_CALLS);
	write_fact(recording->writer, "recording", "hook cost outside", "%.1f ns",
		   (double)tick_clock_duration(&recording->shop.clock, ticks.outside) /
			   CALIBRATION_CALLS);
}

/* Ever less often, so that a long run takes hardly more room than a short one. */
static void write_counts(struct loop *loop)
{
	struct recording *recording = loop->recording;

	if (!recording->shop.outlet.counts || (loop->now < loop->next_counts && !loop->is_over))
		return;
	edge_counts_write(recording->shop.outlet.counts, recording->writer);
	loop->next_counts = loop->now + (loop->now - recording->shop.clock.start_ns) / 4;
}

static void tell_of_limit(struct loop *loop)
{
	if (loop->has_told_of_limit || !trace_writer_is_at_limit(loop->recording->writer))
		return;
	loop->has_told_of_limit = true;
	loop->recording->notice("the trace has reached --max-size; later calls are only counted");
}

static void flush(struct loop *loop)
{
	struct recording *recording = loop->recording;

	tasks_release_settled_events(&recording->tasks, loop->now);
	recording_copy_losses(recording, false);
	write_counts(loop);
	trace_writer_flush(recording->writer, &recording->shop.status);
	tell_of_limit(loop);
	loop->next_flush = loop->now + FLUSH_PERIOD;
}

static void do_chores(struct loop *loop)
{
	struct recording *recording = loop->recording;

	child_take_signals(&recording->child, take_signal, loop);
	reap(loop);
	write_hook_costs(loop);
	if (recording->child.has_exited)
		await_descendants(loop);
	/* Short-lived threads should not push later ones out of the large rings. */
	if (loop->now >= loop->next_sweep ||
	    recording->tasks.count > 2 * loop->tasks_at_sweep + LARGE_RINGS / 2)
		sweep(loop);
	if (loop->now >= loop->next_flush)
		flush(loop);
	loop->next_chores = loop->now + CHORE_PERIOD;
}

static uint64_t sleep_time(const struct loop *loop)
{
	uint64_t age = loop->now - loop->recording->shop.clock.start_ns;
	uint64_t shortest = MIN(MAX(age / 64, SHORTEST_SLEEP), BUSY_SLEEP);

	return MIN(MAX((loop->now - loop->last_activity) / 4, shortest), LONGEST_SLEEP);
}

bool recording_is_needed(const void *arena)
{
	/* A fork does not inherit the mapping, and one that lasts would count as a user. */
	const struct session *session = shmat(((const struct arena *)arena)->id, NULL, SHM_RDONLY);

	if ((intptr_t)session == -1)
		return false;

	bool has_rung = LOAD(session->doorbell) != LOAD(session->doorbell_answered);

	shmdt(session);
	return has_rung;
}

/* The trace can be read up to here meanwhile. */
static void stop_with_program(struct loop *loop, uint32_t doorbell)
{
	flush(loop);
	STORE(loop->recording->arena.session->doorbell_answered, doorbell);
	child_stop_too(&loop->recording->child);
}

static void take_step(struct loop *loop)
{
	struct recording *recording = loop->recording;
	uint32_t doorbell = LOAD(recording->arena.session->doorbell);
	uint64_t words_read = recording->tasks.words_read;
	bool was_asked = planner_answer(&recording->planner);

	loop->now = tick_clock_update(&recording->shop.clock);
	sweep_on_demand(loop);

	bool has_more = drain(loop);

	if (kernel_activity_poll(recording->kernel) || was_asked ||
	    recording->tasks.words_read != words_read)
		loop->last_activity = loop->now;
	if (recording->settings->ring_size)
		flight_step(recording, loop->now, has_more);
	has_more = has_more || (was_asked && planner_is_asked_again(&recording->planner));
	if (!has_more || loop->now >= loop->next_chores)
		do_chores(loop);
	if (!has_more && child_wants_stop(&recording->child, loop->last_activity))
		stop_with_program(loop, doorbell);
	else if (!has_more && !loop->is_over)
		arena_sleep(&recording->arena, doorbell, sleep_time(loop));
}

static uint64_t count_running_processes(struct tasks *tasks)
{
	struct map pids = {0};

	for_each_task(task, tasks) {
		if (!task->has_ended)
			map_set(&pids, task->owner.process, true);
	}

	uint64_t count = pids.count;

	map_deinit(&pids);
	return count;
}

/* Those that run on though nobody has the arena mapped: an exec has replaced them. */
static uint64_t count_escaped_processes(struct tasks *tasks)
{
	uint64_t count = 0;
	uint64_t size;

	for_each_task(task, tasks) {
		count += !task->has_ended && !task->owner.has_foreign_pids &&
			 process_stat_field(task->owner.pid, STAT_ADDRESS_SPACE_SIZE, &size) &&
			 size;
	}
	return count;
}

static void finish(struct loop *loop)
{
	struct recording *recording = loop->recording;
	struct tasks *tasks = &recording->tasks;
	uint64_t *losses = recording->shop.status.losses;

	loop->now = tick_clock_update(&recording->shop.clock);
	sweep(loop);
	if (arena_has_users(&recording->arena))
		losses[LOSS_LEFT_RUNNING] = MAX(count_running_processes(tasks), 1);
	else
		losses[LOSS_PROGRAMS] = count_escaped_processes(tasks);
	tasks_close(tasks, loop->now);
	while (tasks->count)
		drain(loop);
	recording_copy_losses(recording, true);
	write_counts(loop);
	if (recording->settings->ring_size)
		flight_finish(recording);
}

void recording_run(struct recording *recording)
{
	uint64_t start = recording->shop.clock.start_ns;
	struct loop loop = {
		.recording = recording,
		.next_sweep = start + SWEEP_PERIOD,
		.next_flush = start + FLUSH_PERIOD,
		.last_activity = start,
	};

	while (!loop.is_over)
		take_step(&loop);
	finish(&loop);
}
