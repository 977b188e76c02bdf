/* The start and the end of tracees and of their processes. */
#include "utils/pt/source/step/tracee.h"

#include <errno.h>
#include <sys/ptrace.h>

#include "utils/base/monotonic.h"
#include "utils/base/small_file.h"
#include "utils/pt/perf/writer.h"

struct perf_origin tracee_origin(const struct tracee *tracee)
{
	return (struct perf_origin){tracee->process->pid, tracee->tid, monotonic_ns()};
}

void tracee_save(struct tracee *tracee, struct text *records)
{
	if (records->length && !perf_append(tracee->stepping->packets, records))
		tracee->stepping->write_failure = errno;
}

static bool read_page(void *context, uint64_t address, uint8_t *page)
{
	const struct traced_process *process = context;

	return breakpoints_read(process->breakpoints, address, page, CODE_PAGE_SIZE) ==
	       CODE_PAGE_SIZE;
}

static struct traced_process *create_process(int32_t pid, struct breakpoints *breakpoints)
{
	struct traced_process *process = xcalloc(1, sizeof(*process));

	process->pid = pid;
	process->breakpoints = breakpoints;
	process->watch = (struct code_watch){.read_page = read_page, .context = process};
	return process;
}

static struct tracee *create(struct stepping *stepping, struct traced_process *process, int32_t tid)
{
	struct tracee *tracee = xcalloc(1, sizeof(*tracee));

	tracee->stepping = stepping;
	tracee->process = process;
	tracee->tid = tid;
	tracee->pace = stepping->has_regions ? PACE_FREE : PACE_STEPPING;
	process->thread_count++;
	packet_encoder_init(&tracee->encoder, &stepping->settings, stepping->packets, tid,
			    stepping->thread_count++);
	ptrace(PTRACE_GETREGS, tid, NULL, &tracee->registers);
	return tracee;
}

void tracee_save_name(struct tracee *tracee, bool is_exec)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/comm", tracee->tid);
	AUTO_FREE char *name = read_small_file(path) ?: xstrdup("");
	AUTO_TEXT struct text records = {0};
	struct perf_origin origin = tracee_origin(tracee);

	name[strcspn(name, "\n")] = '\0';
	perf_put_name(&records, &origin, name, is_exec);
	tracee_save(tracee, &records);
}

void tracee_look_at_libraries(struct tracee *tracee)
{
	AUTO_MAPS process_maps maps;

	process_maps_init(&maps, tracee->tid);
	code_watch_compare(&tracee->process->watch, &maps);
	if (!tracee->stepping->is_ending)
		breakpoints_update(tracee->process->breakpoints, &tracee->stepping->targets, &maps);
}

struct tracee *tracee_create_program(struct stepping *stepping, int32_t pid)
{
	uint64_t scratch = stepping->has_regions ? scratch_map(pid) : 0;

	if (stepping->has_regions && !scratch)
		return NULL;

	struct tracee *tracee =
		create(stepping, create_process(pid, breakpoints_create(pid, scratch)), pid);

	tracee_save_name(tracee, true);
	if (stepping->has_regions)
		tracee_look_at_libraries(tracee);
	return tracee;
}

static struct traced_process *process_of_child(struct traced_process *parent, int32_t tid,
					       int event)
{
	AUTO_FREE char *as_sibling = xasprintf("/proc/%d/task/%d", parent->pid, tid);

	if (access(as_sibling, F_OK) == 0)
		return parent;
	if (event != PTRACE_EVENT_VFORK)
		return create_process(tid, breakpoints_fork(parent->breakpoints, tid));
	parent->breakpoints->users++;
	return create_process(tid, parent->breakpoints);
}

struct tracee *tracee_create_child(const struct tracee *parent, int32_t tid, int event)
{
	struct tracee *child =
		create(parent->stepping, process_of_child(parent->process, tid, event), tid);
	struct perf_origin origin = tracee_origin(child);
	AUTO_TEXT struct text records = {0};

	child->was_stepped = parent->was_stepped;
	/* On its parent's stack, it is in its parent's region. */
	if (child->registers.rsp == parent->registers.rsp && parent->pace == PACE_STEPPING) {
		child->pace = PACE_STEPPING;
		child->outside = parent->outside;
	}
	perf_put_fork(&records, &origin, parent->process->pid, parent->tid);
	tracee_save(child, &records);
	return child;
}

/* If no slot is free, it runs into the breakpoint and so comes here again. */
void tracee_begin_detour(struct tracee *tracee)
{
	const struct breakpoints *breakpoints = tracee->process->breakpoints;
	bool *taken = tracee->stepping->taken_slots;
	bool *slot = memchr(taken, false, SCRATCH_SLOTS);

	if (!slot)
		return;
	*slot = true;
	tracee->detour = (struct detour){
		.copy = breakpoints->scratch + (slot - taken) * SCRATCH_SLOT_SIZE,
		.original = tracee->pending,
	};
	detour_begin(&tracee->detour, tracee->tid, breakpoints, tracee->registers);
}

static void release_slot(struct tracee *tracee)
{
	uint64_t offset = tracee->detour.copy - tracee->process->breakpoints->scratch;

	if (tracee->detour.copy)
		tracee->stepping->taken_slots[offset / SCRATCH_SLOT_SIZE] = false;
	tracee->detour.copy = 0;
}

void tracee_end_detour(struct tracee *tracee)
{
	if (tracee->detour.copy)
		detour_end(&tracee->detour, tracee->tid);
	release_slot(tracee);
}

static void release_process(struct traced_process *process)
{
	if (--process->thread_count)
		return;
	breakpoints_release(process->breakpoints);
	code_watch_deinit(&process->watch);
	free(process);
}

void tracee_destroy(struct tracee *tracee)
{
	struct perf_origin origin = tracee_origin(tracee);
	AUTO_TEXT struct text records = {0};

	release_slot(tracee);
	if (tracee->encoder.is_enabled)
		encode_interrupt(&tracee->encoder, tracee->registers.rip, origin.time);
	packet_encoder_deinit(&tracee->encoder);
	if (tracee->encoder.write_failure)
		tracee->stepping->write_failure = tracee->encoder.write_failure;
	perf_put_exit(&records, &origin);
	tracee_save(tracee, &records);
	release_process(tracee->process);
	free(tracee);
}
