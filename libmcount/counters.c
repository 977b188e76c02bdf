#include "libmcount/counters.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include "libmcount/meters.h"
#include "libmcount/session.h"
#include "libmcount/strings.h"
#include "libmcount/task.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

#define STATM_VALUES 3
#define OUTERMOST_CALLS 7

/* Where a function that is measured top-down was first entered. */
struct outermost_call {
	uint64_t function;
	uintptr_t slot;
};

static __thread struct outermost_call outermost_calls[OUTERMOST_CALLS];
static __thread uint32_t prepared_ring;
static __thread uint64_t own_major_faults;
static __thread uint64_t own_minor_faults;

struct own_work own_work_begin(void)
{
	if (!(settings.counters & COUNTER_BIT(COUNTERS_PAGE_FAULT)))
		return (struct own_work){0};

	uint64_t signal_mask = block_signals();
	struct rusage usage = {0};

	SYSCALL(getrusage, RUSAGE_THREAD, &usage);
	return (struct own_work){signal_mask, usage.ru_majflt, usage.ru_minflt};
}

void own_work_end(const struct own_work *work)
{
	if (!(settings.counters & COUNTER_BIT(COUNTERS_PAGE_FAULT)))
		return;

	struct rusage usage = {0};

	SYSCALL(getrusage, RUSAGE_THREAD, &usage);
	if (!is_guest_writer(current_writer())) {
		own_major_faults += usage.ru_majflt - work->major_faults;
		own_minor_faults += usage.ru_minflt - work->minor_faults;
	}
	restore_signals(&work->signal_mask);
}

/* Each of these three returns how many numbers it has set, or 0. */
static size_t read_page_faults(const struct writer *writer, uint64_t *numbers)
{
	bool is_guest = is_guest_writer(writer);
	struct rusage usage = {0};

	if (SYSCALL(getrusage, RUSAGE_THREAD, &usage) != 0)
		return 0;
	numbers[READING_IDENTITY] = writer->ring->serial;
	numbers[READING_VALUES] = usage.ru_majflt - (is_guest ? 0 : own_major_faults);
	numbers[READING_VALUES + 1] = usage.ru_minflt - (is_guest ? 0 : own_minor_faults);
	return READING_VALUES + 2;
}

static size_t read_statm(struct meter *meter, uint64_t *numbers)
{
	struct held_file *file = meter->files[COUNTERS_STATM];
	char line[80] = "";
	const char *next = line;

	if (!held_file_is_ours(file) && !held_file_open_path(file, "/proc/thread-self/statm"))
		return 0;
	if (SYSCALL(pread64, file->fd, line, sizeof(line) - STATM_VALUES - 1, 0) <= 0)
		return 0;
	numbers[READING_IDENTITY] = meter->generation;
	for (size_t i = 0; i < STATM_VALUES; i++)
		numbers[READING_VALUES + i] = take_number(&next) * (PAGE_BYTES / 1024);
	return READING_VALUES + STATM_VALUES;
}

static size_t read_open_group(const struct held_file *leader, size_t count, uint64_t *numbers)
{
	long size = (long)((READING_VALUES + count) * sizeof(*numbers));

	/* The kernel's layout is ours, but for a count in first place. A closed member shortens it.
	 */
	if (!held_file_is_ours(leader) || SYSCALL(read, leader->fd, numbers, size) != size)
		return 0;
	numbers[READING_IDENTITY] = leader->identity;
	return READING_VALUES + count;
}

static bool open_group(struct held_file *files, const struct counter_group *group)
{
	for (size_t i = 0; i < group->count; i++) {
		struct perf_event_attr attributes = COUNTER_ATTRIBUTES(group, i);

		if (!held_file_open_event(&files[i], &attributes, i ? files : NULL))
			return false;
	}
	return held_file_is_ours(files) &&
	       SYSCALL(ioctl, files->fd, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP) == 0;
}

static size_t read_group(struct meter *meter, enum counter_source source, uint64_t *numbers)
{
	const struct counter_group *group = &settings.counter_groups[source];
	struct held_file *files = meter->files[source];

	if (group->count > MAX_COUNTERS)
		return 0;

	size_t count = read_open_group(files, group->count, numbers);

	if (count)
		return count;
	meter_release(meter, source);
	if (open_group(files, group))
		return read_open_group(files, group->count, numbers);
	meter_release(meter, source);
	return 0;
}

/* A handler must not close a descriptor between its check and its use. */
static size_t read_through_files(const struct writer *writer, enum counter_source source,
				 uint64_t *numbers)
{
	WITHOUT_SIGNALS;
	struct meter *meter = meter_of(writer);

	if (!meter)
		return 0;
	return is_perf_source(source) ? read_group(meter, source, numbers)
				      : read_statm(meter, numbers);
}

static void append_reading(struct run *run, enum counter_source source, uint64_t word)
{
	uint64_t numbers[READING_NUMBERS] = {0};
	union reading_header header = {0};

	header.site = word_site(word);
	header.source = source;
	header.count = source == COUNTERS_PAGE_FAULT
			       ? read_page_faults(run->writer, numbers)
			       : read_through_files(run->writer, source, numbers);
	run_append(run, word_of_value(WORD_NOTE, NOTE_READING, header.value));
	for (size_t i = 0; i < header.count; i++)
		run_append(run, word_of_value(WORD_NOTE, NOTE_COUNT, numbers[i]));
}

/*
 * Reading at every level of a recursion would measure little but the readings. After a jump this
 * may be wrong for a while, and the calls that it skips are then reported as not measured.
 */
static bool is_inside_itself(const struct function_plan *plan, uint64_t word, uintptr_t slot)
{
	bool is_entry = word_kind(word) == WORD_ENTRY;
	const struct site *site = &sites[word_site(word)];
	/* Paired hooks have a site and a plan each. */
	uint64_t function = site->flags & SITE_PAIRED ? site->function : (uintptr_t)plan;
	struct outermost_call *call = &outermost_calls[function / 8 % OUTERMOST_CALLS];

	/* Such an exit hook sees the stack pointer that the caller's entry hook saw. */
	if (site->flags & SITE_FRAME_GONE)
		slot--;
	if (call->function == function && slot < call->slot)
		return true;
	if (is_entry || call->function == function)
		*call = (struct outermost_call){function, is_entry ? slot : 0};
	return false;
}

/* Or else the first use of each of the ring's pages would count as the program's. */
static void prepare_ring(const struct writer *writer)
{
	if (prepared_ring == writer->ring->serial || is_guest_writer(writer))
		return;
	prepared_ring = writer->ring->serial;
	/* A forked child counts from 0. */
	own_major_faults = 0;
	own_minor_faults = 0;
	SYSCALL(madvise, writer->words, writer->size * sizeof(uint64_t), MADV_POPULATE_WRITE);
}

void append_readings(struct run *run, const struct function_plan *plan, uint64_t word,
		     uintptr_t slot)
{
	bool is_entry = word_kind(word) == WORD_ENTRY;

	prepare_ring(run->writer);
	/* The finest are read nearest to the function. */
	for (unsigned int i = 0; i < COUNTER_SOURCES; i++) {
		enum counter_source source = is_entry ? i : COUNTER_SOURCES - 1 - i;

		if (plan->counters & COUNTER_BIT(source) &&
		    !(is_topdown_source(source) && is_inside_itself(plan, word, slot)))
			append_reading(run, source, word);
	}
}
