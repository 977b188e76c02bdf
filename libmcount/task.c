#include "libmcount/task.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "libmcount/modules.h"
#include "libmcount/session.h"
#include "libmcount/stack_bounds.h"
#include "utils/base/macros.h"

#define MAX_GUESTS 256
#define NEVER_FAST UINT64_MAX
/* A static unwinder makes library calls of its own before it lands. */
#define SURVEYS_AFTER_JUMP 16
/* A call that outlives this many entries is no longer worth the slow path. */
#define CHECKS_OF_UNSEEN_RETURN 256

struct guest {
	int32_t tid; /* 0 if the place is free */
	struct writer writer;
};

struct unseen_return {
	const uintptr_t *slot;
	uintptr_t address;
	uint32_t checks_left;
};

struct task {
	int32_t tid;
	uint32_t guests_expected;
	uint32_t surveys_left;
	struct unseen_return unseen;
	uint32_t last_fork; /* a child finds it here, and the ring that it is noted in */
	uint32_t last_fork_ring;
};

__thread struct writer own_writer = {.timed_generation = NEVER_FAST,
				     .untimed_generation = NEVER_FAST,
				     .pending_slot = UINT64_MAX};
static __thread struct task task;
static struct guest guests[MAX_GUESTS];

static void describe_owner(struct ring *ring, int32_t tid)
{
	long parent_pid = SYSCALL(getppid);

	ring->serial = new_serial();
	ring->image = process.image;
	ring->fork = task.last_fork;
	ring->fork_ring = task.last_fork_ring;
	ring->pid = (int32_t)SYSCALL(getpid);
	ring->tid = tid;
	ring->parent_pid = (int32_t)MAX(parent_pid, 0);
	ring->has_foreign_pids = process.has_foreign_pids;
	ring->unwind_ticks = 0;
	SYSCALL(prctl, PR_GET_NAME, ring->name);
	find_stack_bounds(&ring->stack_low, &ring->stack_high);
}

static void start_writer(struct writer *writer, int32_t tid, uint32_t address_space)
{
	uint64_t start = read_clock();

	writer->generation = current_generation();
	/* The recorder would take a thread with no number for ended, and give its ring away. */
	if (tid < 0 || SYSCALL(getpid) < 0) {
		writer->ring = NULL;
		count_loss(LOST_TO_SANDBOX);
		return;
	}
	if (!writer_claim_ring(writer)) {
		count_loss(LOST_THREADS);
		return;
	}
	describe_owner(writer->ring, tid);
	writer->ring->start_ticks = start;
	writer->ring->process = address_space;
	writer->ring->program = program_location();
	STORE(writer->ring->state, RING_ACTIVE);
	ADD(session->rings_announced, 1);
	writer_note_pause(writer, start);
}

void update_fast_path(void)
{
	bool can_be_fast = own_writer.ring && !task.guests_expected && !task.surveys_left &&
			   !task.unseen.checks_left && !scrubs_stack;
	bool reads_ticks = settings.clock == CLOCK_CPU_TICKS && !settings.counts_only;
	uint64_t generation = can_be_fast ? own_writer.generation : NEVER_FAST;

	own_writer.timed_generation = reads_ticks ? generation : NEVER_FAST;
	own_writer.untimed_generation = settings.counts_only ? generation : NEVER_FAST;
}

static NOT_INLINED void start_own_writer(void)
{
	WITHOUT_SIGNALS;

	if (own_writer.generation == current_generation())
		return;
	task.tid = (int32_t)SYSCALL(gettid);
	task.guests_expected = 0;
	start_writer(&own_writer, task.tid, current_generation());
	task_forget_fork();
	update_fast_path();
}

static struct guest *find_guest(int32_t tid)
{
	for (struct guest *guest = guests; guest < guests + MAX_GUESTS; guest++) {
		if (LOAD(guest->tid) == tid && guest->writer.generation == current_generation())
			return guest;
	}
	return NULL;
}

static struct guest *claim_guest(int32_t tid)
{
	for (struct guest *guest = guests; guest < guests + MAX_GUESTS; guest++) {
		int32_t old = LOAD(guest->tid);
		bool is_free = !old || SYSCALL(tkill, old, 0) == -ESRCH;

		if (is_free && REPLACE(guest->tid, old, tid))
			return guest;
	}
	return NULL;
}

static NOT_INLINED struct writer *guest_writer(int32_t tid)
{
	static struct writer without_ring;
	WITHOUT_SIGNALS;
	struct guest *guest = find_guest(tid);

	if (guest)
		return &guest->writer;
	guest = claim_guest(tid);
	if (!guest)
		return &without_ring;
	start_writer(&guest->writer, tid, new_serial());
	return &guest->writer;
}

struct writer *current_writer(void)
{
	if (!is_recording())
		return NULL;
	if (UNLIKELY(is_locked_out())) {
		own_writer.ring = NULL;
		update_fast_path();
		return &own_writer;
	}
	if (UNLIKELY(own_writer.generation != current_generation()))
		start_own_writer();
	if (LIKELY(!task.guests_expected))
		return &own_writer;

	int32_t tid = (int32_t)SYSCALL(gettid);

	return tid == task.tid ? &own_writer : guest_writer(tid);
}

bool is_on_own_stack(uintptr_t address)
{
	const struct ring *ring = own_writer.ring;

	return ring && address >= ring->stack_low && address < ring->stack_high;
}

bool is_guest_writer(const struct writer *writer)
{
	return writer != &own_writer;
}

static bool is_only_thread(void)
{
	struct stat tasks = {0};

	/* `.`, `..` and one for each thread. Without /proc, libc knows of those that it started. */
	if (SYSCALL(stat, "/proc/self/task", &tasks) == 0)
		return tasks.st_nlink == 3;

	const char *is_single = next_definition("__libc_single_threaded");

	return is_single && *is_single;
}

bool task_is_alone(void)
{
	return !task.guests_expected && is_only_thread();
}

void task_prepare_fork(void)
{
	struct writer *writer = current_writer();

	if (!writer || !writer->ring)
		return;
	task.last_fork = new_serial();
	task.last_fork_ring = writer->ring - session->rings;
	writer_note(writer, NOTE_FORK, task.last_fork);
}

void task_forget_fork(void)
{
	task.last_fork = 0;
}

void task_expect_guest(void)
{
	if (!current_writer())
		return;
	task.guests_expected++;
	update_fast_path();
}

void task_guest_left(int tid)
{
	if (!task.guests_expected)
		return;

	struct guest *guest = tid > 0 ? find_guest(tid) : NULL;

	if (guest) {
		guest->writer.generation = 0;
		STORE(guest->tid, 0);
	}
	task.guests_expected--;
	task_forget_fork();
	update_fast_path();
}

void task_expect_jump(void)
{
	task.surveys_left = SURVEYS_AFTER_JUMP;
	update_fast_path();
}

void task_expect_unseen_return(const uintptr_t *slot, uintptr_t return_address)
{
	/* Another stack may be unmapped by the time of the next entry. */
	if (!is_on_own_stack((uintptr_t)slot))
		return;
	task.unseen = (struct unseen_return){slot, return_address, CHECKS_OF_UNSEEN_RETURN};
	update_fast_path();
}

void task_forget_unseen_return(void)
{
	task.unseen.checks_left = 0;
	update_fast_path();
}

/* An entry at the call's own slot or above it shows that without help. */
static bool has_returned_unseen(const uintptr_t *entry_slot)
{
	const struct unseen_return unseen = task.unseen;

	if (LIKELY(!unseen.checks_left))
		return false;

	bool is_gone = entry_slot > unseen.slot || *unseen.slot != unseen.address;

	task.unseen.checks_left = is_gone ? 0 : unseen.checks_left - 1;
	update_fast_path();
	return is_gone && entry_slot < unseen.slot;
}

bool task_may_have_jumped(bool is_library_call, const uintptr_t *slot)
{
	bool has_returned = has_returned_unseen(slot);
	uint32_t left = task.surveys_left;

	if (LIKELY(!left))
		return has_returned;
	task.surveys_left = is_library_call ? left - 1 : 0;
	update_fast_path();
	return true;
}

struct ring *ring_of_thread(pthread_t thread)
{
	/* The runtime's storage is at one distance from every thread's pointer. */
	uintptr_t distance = (uintptr_t)&own_writer - thread_pointer();
	const struct writer *writer = (const struct writer *)(thread + distance);

	if (!is_recording() || is_locked_out() || writer->generation != current_generation())
		return NULL;
	/* The ring of a thread that has ended may be another's by now. */
	const struct task *owner =
		(const struct task *)(thread + ((uintptr_t)&task - thread_pointer()));

	return writer->ring && writer->ring->tid == owner->tid ? writer->ring : NULL;
}
