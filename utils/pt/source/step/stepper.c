/* The source that single-steps the program: waits for its threads, and follows forks and execs. */
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "utils/pt/perf/writer.h"
#include "utils/pt/source/helper.h"
#include "utils/pt/source/step/tracee.h"

#define STOPS_PER_LOOK 1024 /* at whether to end */
#define CODE_SEGMENT_64 0x33
#define PEEKED_SIGNALS 8

struct stepper {
	struct stepping stepping;
	struct map tracees;  /* by tid. The first is not among them before its exec */
	struct map newborns; /* those that stopped before their parents told of them */
	struct map released; /* the pids that were let go */
	uint64_t lost_programs;
};

static struct tracee *find(const struct stepper *stepper, int32_t tid)
{
	const uint64_t *found = map_find(&stepper->tracees, tid);

	return found ? (struct tracee *)(uintptr_t)*found : NULL;
}

static void add(struct stepper *stepper, struct tracee *tracee)
{
	map_set(&stepper->tracees, tracee->tid, (uintptr_t)tracee);
}

static void drop(struct stepper *stepper, int32_t tid)
{
	struct tracee *tracee = find(stepper, tid);

	if (!tracee)
		return;
	map_remove(&stepper->tracees, tid);
	tracee_destroy(tracee);
}

static int32_t event_message(int32_t tid)
{
	unsigned long message = 0;

	ptrace(PTRACE_GETEVENTMSG, tid, NULL, &message);
	return (int32_t)message;
}

/* Let go now, it would die of a trap that was meant for ftr. */
static bool has_queued_trap(int32_t tid)
{
	struct __ptrace_peeksiginfo_args range = {.nr = PEEKED_SIGNALS};
	siginfo_t queued[PEEKED_SIGNALS];

	for (long count = ptrace(PTRACE_PEEKSIGINFO, tid, &range, queued); count-- > 0;)
		if (queued[count].si_signo == SIGTRAP)
			return true;
	return false;
}

static void go_on(struct stepper *stepper, struct tracee *tracee, int signal)
{
	if (!stepper->stepping.is_ending || has_queued_trap(tracee->tid)) {
		tracee_resume(tracee, signal);
		return;
	}
	tracee_stop_stepping(tracee);
	breakpoints_withdraw(tracee->process->breakpoints);
	ptrace(PTRACE_DETACH, tracee->tid, NULL, (uintptr_t)signal);
	map_set(&stepper->released, tracee->process->pid, true);
	drop(stepper, tracee->tid);
}

static bool await_birth(struct stepper *stepper, int32_t tid)
{
	int status = 0;

	if (!map_find(&stepper->newborns, tid))
		return TEMP_FAILURE_RETRY(waitpid(tid, &status, __WALL)) == tid &&
		       WIFSTOPPED(status);
	map_remove(&stepper->newborns, tid);
	return true;
}

static void adopt_child(struct stepper *stepper, const struct tracee *parent, int event,
			const struct detour *detour)
{
	int32_t tid = event_message(parent->tid);

	if (tid <= 0 || !await_birth(stepper, tid))
		return;
	if (detour->copy)
		detour_end(detour, tid);

	struct tracee *child = tracee_create_child(parent, tid, event);

	add(stepper, child);
	tracee_prepare(child, 0);
	go_on(stepper, child, 0);
}

static bool is_64_bit(int32_t pid)
{
	return ptrace(PTRACE_PEEKUSER, pid, offsetof(struct user, regs.cs), NULL) ==
	       CODE_SEGMENT_64;
}

/* The thread that made the exec has taken the process's id. */
static void begin_program(struct stepper *stepper, int32_t pid)
{
	int32_t former_tid = event_message(pid);

	if (find(stepper, former_tid))
		tracee_note_last_call(find(stepper, former_tid));
	drop(stepper, former_tid);
	drop(stepper, pid);

	struct tracee *tracee =
		is_64_bit(pid) ? tracee_create_program(&stepper->stepping, pid) : NULL;

	if (!tracee) {
		stepper->lost_programs++;
		ptrace(PTRACE_DETACH, pid, NULL, NULL);
		return;
	}
	add(stepper, tracee);
	tracee_resume(tracee, 0);
}

static void take_exit(struct tracee *tracee)
{
	uint64_t call = tracee->pending.address;

	ptrace(PTRACE_GETREGS, tracee->tid, NULL, &tracee->registers);
	if (tracee->registers.rip != call)
		tracee_note_last_call(tracee);
	if (tracee->pending.size)
		tracee->registers.rip = call;
	tracee_save_name(tracee, false);
}

static void take_stop(struct stepper *stepper, struct tracee *tracee, int signal, int event)
{
	struct detour detour = tracee->detour; /* a child is born on it too */

	tracee_end_detour(tracee);
	switch (event) {
	case 0:
		signal = tracee_take_signal(tracee, signal);
		tracee_prepare(tracee, signal);
		go_on(stepper, tracee, signal);
		break;
	case PTRACE_EVENT_STOP:
		/* Job control: it stays stopped until SIGCONT. */
		if (signal != SIGTRAP && !stepper->stepping.is_ending)
			ptrace(PTRACE_LISTEN, tracee->tid, NULL, NULL);
		else
			go_on(stepper, tracee, 0);
		break;
	case PTRACE_EVENT_EXIT:
		take_exit(tracee);
		ptrace(PTRACE_DETACH, tracee->tid, NULL, NULL);
		drop(stepper, tracee->tid);
		break;
	default:
		adopt_child(stepper, tracee, event, &detour);
		tracee_resume(tracee, 0);
		break;
	}
}

static void take_status(struct stepper *stepper, int32_t tid, int status)
{
	struct tracee *tracee = find(stepper, tid);
	int event = status >> 16;

	if (!WIFSTOPPED(status))
		drop(stepper, tid);
	else if (event == PTRACE_EVENT_EXEC)
		begin_program(stepper, tid);
	else if (tracee)
		take_stop(stepper, tracee, WSTOPSIG(status), event);
	else if (event == PTRACE_EVENT_STOP && stepper->stepping.thread_count)
		map_set(&stepper->newborns, tid, true);
	else
		ptrace(PTRACE_CONT, tid, NULL, (uintptr_t)(event ? 0 : WSTOPSIG(status)));
}

static void ask_all_to_stop(struct stepper *stepper)
{
	stepper->stepping.is_ending = true;
	map_for_each(entry, &stepper->tracees) {
		ptrace(PTRACE_INTERRUPT, (int32_t)entry->key, NULL, NULL);
	}
}

static void run(void *context, struct helper *helper)
{
	struct stepper *stepper = context;

	for (uint64_t stops = 1; !stepper->stepping.is_ending || stepper->tracees.count; stops++) {
		int status;
		pid_t tid = waitpid(-1, &status, __WALL);

		if (tid > 0)
			take_status(stepper, tid, status);
		else if (errno != EINTR)
			break;
		if ((tid < 0 || stops % STOPS_PER_LOOK == 0) && helper_must_stop(helper))
			ask_all_to_stop(stepper);
	}
	helper->outcome.lost_programs = stepper->lost_programs;
	helper->outcome.left_running = stepper->released.count;
	helper->outcome.write_failure = stepper->stepping.write_failure;
}

static struct error *attach(void *context, pid_t program)
{
	const uintptr_t options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
				  PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD;
	struct stepping *stepping = &((struct stepper *)context)->stepping;
	AUTO_TEXT struct text start = {0};

	perf_put_software_start(&start, stepping->settings.epoch,
				stepping->settings.compress_returns);
	if (!perf_append(stepping->packets, &start))
		return error_from_errno("cannot write %s", stepping->packets);
	if (ptrace(PTRACE_SEIZE, program, NULL, options) != 0)
		return error_from_errno("cannot step through the program (allow ptrace, or use "
					"--pt=emu)");
	stepping->classifier = classifier_create();
	return NULL;
}

struct error *stepping_source_create(const struct source_settings *settings,
				     struct pt_source **source)
{
	struct stepper stepper = {
		.stepping =
			{
				.packets = settings->packets,
				.settings = encoder_settings_now(settings->with_hooks),
				.targets = {.rules = settings->rules,
					    .demangle = settings->record->demangle},
				.has_regions = filter_rules_have_selection(settings->rules),
			},
	};

	return helper_source_create(&(struct helper_work){attach, run, &stepper}, source);
}
