/*
 * A tracee's steps. An instruction is written once it is known to have run, as a signal may come
 * first, and a thread that enters the kernel may come out anywhere.
 */
#include <sys/ptrace.h>
#include <ucontext.h>

#include "utils/base/monotonic.h"
#include "utils/pt/source/step/tracee.h"

/* ptrace's own stop at the start of a handler has this in place of a trap's code. */
#define TRAP_AT_HANDLER SIGTRAP
/* The results with which the kernel tells itself to make a system call again. */
#define FIRST_RESTART_CODE 512
#define LAST_RESTART_CODE 516
#define TRAP_FLAG 0x100

static bool holds(struct stack_range range, uint64_t address)
{
	return address >= range.low && address < range.high;
}

static void jump(struct tracee *tracee, uint64_t address)
{
	tracee->registers.rip = address;
	ptrace(PTRACE_SETREGS, tracee->tid, NULL, &tracee->registers);
}

static void interrupt(struct tracee *tracee, uint64_t address)
{
	if (tracee->encoder.is_enabled)
		encode_interrupt(&tracee->encoder, address, monotonic_ns());
}

/* The decoder picks code by time, so the packets must tell the time after any change. */
static void watch_code(struct tracee *tracee, uint64_t address, const uint8_t *bytes, size_t size)
{
	struct code_watch *watch = &tracee->process->watch;
	AUTO_TEXT struct text records = {0};

	if (!code_watch_knows(watch, address, bytes, size)) {
		struct perf_origin origin = tracee_origin(tracee);

		code_watch_learn(watch, &origin, address, size, &records);
		tracee->process->code_version += records.length != 0;
		tracee_save(tracee, &records);
	}
	if (tracee->code_version != tracee->process->code_version)
		interrupt(tracee, address);
	tracee->code_version = tracee->process->code_version;
}

static void fetch(struct tracee *tracee, uint64_t address)
{
	uint8_t bytes[INSTRUCTION_MAX_SIZE];
	size_t size = breakpoints_read(tracee->process->breakpoints, address, bytes, sizeof(bytes));

	classify(tracee->stepping->classifier, address, bytes, size, &tracee->pending);
	if (tracee->pace == PACE_STEPPING && tracee->pending.size)
		watch_code(tracee, address, bytes, tracee->pending.size);
	tracee->resume_time = monotonic_ns();
}

static bool will_restart_call(const struct user_regs_struct *registers)
{
	return (int64_t)registers->orig_rax >= 0 && -registers->rax >= FIRST_RESTART_CODE &&
	       -registers->rax <= LAST_RESTART_CODE;
}

static bool has_left_region(const struct tracee *tracee)
{
	const struct instruction *ran = &tracee->pending;
	uint64_t pointer = tracee->registers.rsp;

	return (ran->kind == BRANCH_RETURN || (ran->kind == BRANCH_JUMP && !ran->is_direct)) &&
	       holds(tracee->outside, pointer) && !holds(tracee->signal_stack, pointer);
}

static void ensure_started(struct tracee *tracee)
{
	if (!tracee->encoder.is_enabled)
		encode_start(&tracee->encoder, tracee->pending.address, tracee->resume_time);
}

void tracee_note_last_call(struct tracee *tracee)
{
	if (tracee->pace != PACE_STEPPING || !instruction_is_far(&tracee->pending))
		return;
	ensure_started(tracee);
	encode_system_call(&tracee->encoder, tracee->resume_time);
	tracee->pending = (struct instruction){0};
}

static void retire_system_call(struct tracee *tracee)
{
	const struct user_regs_struct *registers = &tracee->registers;
	uint64_t arguments[] = {registers->rdi, registers->rsi};

	tracee_note_last_call(tracee);
	if (!system_call_failed((int64_t)registers->rax))
		code_watch_system_call(&tracee->process->watch, (int64_t)registers->orig_rax,
				       arguments, registers->rax);
}

/* The pending instruction has run, or one round of it if it is a REP. */
static void retire(struct tracee *tracee)
{
	const struct instruction *ran = &tracee->pending;
	uint64_t next = tracee->registers.rip;

	if (instruction_is_far(ran)) {
		retire_system_call(tracee);
		return;
	}
	if (!ran->size || (ran->kind == BRANCH_NONE && next == ran->address))
		return;
	ensure_started(tracee);
	if (!instruction_can_lead_to(ran, next)) {
		/* The kernel moved it, as it does out of a restartable sequence. */
		interrupt(tracee, ran->address);
	} else if (has_left_region(tracee)) {
		encode_leave(&tracee->encoder, next, monotonic_ns());
		tracee->pace = PACE_FREE;
	} else if (ran->kind != BRANCH_NONE && encode_branch(&tracee->encoder, ran, next)) {
		encode_tick(&tracee->encoder, next, monotonic_ns());
	}
}

/* Other stacks, such as those of fibers, may lie anywhere, and do not end it. */
static void enter_region(struct tracee *tracee)
{
	uint64_t pointer = tracee->registers.rsp;

	if (!holds(tracee->stack, pointer)) {
		AUTO_MAPS process_maps maps;

		process_maps_init(&maps, tracee->tid);

		const struct process_mapping *found = process_maps_find(&maps, pointer);

		tracee->stack = found ? (struct stack_range){found->start, found->end}
				      : (struct stack_range){pointer, UINT64_MAX};
	}
	tracee->outside = (struct stack_range){pointer + 1, tracee->stack.high};
	tracee->signal_stack = (struct stack_range){0};
	tracee->pace = PACE_STEPPING;
}

/* False if the trap is the program's own. */
static bool take_breakpoint(struct tracee *tracee)
{
	uint64_t address = tracee->registers.rip - 1;
	const struct breakpoint *hit = breakpoints_find(tracee->process->breakpoints, address);

	if (!hit)
		return false;
	jump(tracee, address);
	if (tracee->pace == PACE_STEPPING || tracee->stepping->is_ending)
		return true;
	if (hit->role != TARGET_SELECTED)
		tracee->pace = PACE_PASSING;
	else
		enter_region(tracee);
	return true;
}

static void enter_handler(struct tracee *tracee)
{
	uint64_t context = tracee->registers.rsp + sizeof(uint64_t);
	stack_t stack = {0};

	interrupt(tracee, tracee->pending.address);
	breakpoints_read(tracee->process->breakpoints, context + offsetof(ucontext_t, uc_stack),
			 (uint8_t *)&stack, sizeof(stack));
	tracee->signal_stack.low = (uintptr_t)stack.ss_sp;
	tracee->signal_stack.high = tracee->signal_stack.low + stack.ss_size;
}

/* False if the trap is the program's own. */
static bool take_trap(struct tracee *tracee)
{
	siginfo_t info = {0};

	ptrace(PTRACE_GETSIGINFO, tracee->tid, NULL, &info);
	if (info.si_code == SI_KERNEL) {
		if (take_breakpoint(tracee))
			return true;
		tracee_note_last_call(tracee);
		return false;
	}
	if (tracee->pace == PACE_FREE || info.si_code <= 0)
		return false;
	if (tracee->pace == PACE_PASSING)
		tracee->pace = PACE_FREE;
	else if (info.si_code == TRAP_AT_HANDLER)
		enter_handler(tracee);
	/* The end of a system call has a trap of its own, even if an event has told of the call. */
	else if (info.si_code != TRAP_BRKPT || instruction_is_far(&tracee->pending))
		retire(tracee);
	return true;
}

int tracee_take_signal(struct tracee *tracee, int signal)
{
	uint64_t before = tracee->registers.rip;

	ptrace(PTRACE_GETREGS, tracee->tid, NULL, &tracee->registers);
	if (signal == SIGTRAP && take_trap(tracee))
		return 0;
	/* A signal that the thread sent itself can get ahead of the trap that ends the call. */
	if (tracee->pace == PACE_STEPPING && tracee->registers.rip != before &&
	    instruction_is_far(&tracee->pending))
		retire(tracee);
	return signal;
}

void tracee_prepare(struct tracee *tracee, int signal)
{
	if (tracee->pace == PACE_FREE || tracee->stepping->is_ending)
		return;

	struct breakpoints *breakpoints = tracee->process->breakpoints;
	bool will_restart = will_restart_call(&tracee->registers);
	uint64_t address = tracee->registers.rip - (will_restart ? SYSCALL_SIZE : 0);
	const struct breakpoint *ahead = breakpoints_find(breakpoints, address);

	/* libmcount would not patch a function that has a breakpoint among its edits. */
	if (ahead && ahead->role == TARGET_EDITOR)
		breakpoints_spare(breakpoints, tracee->registers.rdi, tracee->registers.rsi);
	if (ahead && ahead->role != TARGET_SELECTED)
		tracee_look_at_libraries(tracee);
	fetch(tracee, address);
	/* A handler must see the real address. If none runs, the breakpoint brings it back here. */
	if (!signal && !will_restart && breakpoints_find(breakpoints, address))
		tracee_begin_detour(tracee);
}

/* After a step over `popf`, the kernel takes the trap flag for the program's and leaves it on. */
void tracee_stop_stepping(struct tracee *tracee)
{
	size_t flags = offsetof(struct user, regs.eflags);

	if (tracee->was_stepped)
		ptrace(PTRACE_POKEUSER, tracee->tid, flags,
		       ptrace(PTRACE_PEEKUSER, tracee->tid, flags, NULL) & ~TRAP_FLAG);
	tracee->was_stepped = false;
}

void tracee_resume(struct tracee *tracee, int signal)
{
	if (tracee->pace == PACE_FREE)
		tracee_stop_stepping(tracee);
	tracee->was_stepped |= tracee->pace == PACE_STEPPING;
	ptrace(tracee->pace == PACE_FREE ? PTRACE_CONT : PTRACE_SINGLESTEP, tracee->tid, NULL,
	       (uintptr_t)signal);
}
