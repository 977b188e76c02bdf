/* Replays the records about tasks and their mappings, in time order. */
#include <stdio.h>
#include <sys/mman.h>

#include "utils/pt/recording.h"
#include "utils/symbols/elf_file.h"

struct timed_record {
	uint64_t time;
	struct bytes place;
};

static struct recorded_thread *find_thread(struct recording *recording, int32_t tid)
{
	uint32_t index = recording_thread(recording, tid, UINT64_MAX);

	return index == NO_ID ? NULL : &recording->threads.items[index];
}

static uint32_t add_space(struct recording *recording)
{
	vector_push(&recording->spaces, (struct address_space){0});
	return recording->spaces.count - 1;
}

static uint32_t copy_space(struct recording *recording, uint32_t original)
{
	uint32_t index = add_space(recording);
	struct address_space *spaces = recording->spaces.items;

	vector_for_each(mapping, &spaces[original].mappings)
		vector_push(&spaces[index].mappings, *mapping);
	vector_for_each(patch, &spaces[original].patches)
		vector_push(&spaces[index].patches, *patch);
	vector_for_each(patching, &spaces[original].patchings)
		vector_push(&spaces[index].patchings, *patching);
	return index;
}

/* `thread` gives the parent, the space and the name. */
static struct recorded_thread *add_thread(struct recording *recording,
					  const struct perf_origin *origin,
					  struct recorded_thread thread)
{
	struct recorded_thread *earlier = find_thread(recording, origin->tid);
	uint32_t index = recording->threads.count;

	thread.pid = origin->pid;
	thread.tid = origin->tid;
	thread.start_time = origin->time;
	thread.earlier = earlier ? earlier - recording->threads.items : NO_ID;
	thread.later = NO_ID;
	thread.creator = NO_ID;
	if (earlier)
		earlier->later = index;
	map_set(&recording->thread_by_tid, (uint32_t)origin->tid, index);
	vector_push(&recording->threads, thread);
	return vector_last(&recording->threads);
}

/* Adds the thread if no record has told of it. Other threads may move. */
static struct recorded_thread *thread_of(struct recording *recording,
					 const struct perf_origin *origin)
{
	struct recorded_thread *thread = find_thread(recording, origin->tid);
	const struct recorded_thread *leader = find_thread(recording, origin->pid);

	if (thread)
		return thread;
	return add_thread(
		recording, origin,
		(struct recorded_thread){.space = leader ? leader->space : add_space(recording)});
}

static struct address_space *space_of(struct recording *recording, int32_t pid, uint64_t time)
{
	struct perf_origin leader = {pid, pid, time};
	uint32_t index = pid == -1 ? KERNEL_SPACE : thread_of(recording, &leader)->space;

	return &recording->spaces.items[index];
}

static void read_name(struct recording *recording, struct perf_record *record, uint64_t time)
{
	struct perf_origin origin = {.time = time};

	bytes_read(&record->body, &origin, offsetof(struct perf_origin, time));

	AUTO_FREE char *name = perf_string(record->body);
	struct recorded_thread *thread = find_thread(recording, origin.tid);

	if (thread && (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)) {
		struct recorded_thread fresh = {
			.parent_pid = thread->parent_pid,
			.space = add_space(recording),
		};

		thread->end_time = time;
		add_thread(recording, &origin, fresh);
	}
	thread = thread_of(recording, &origin);
	snprintf(thread->name, sizeof(thread->name), "%s", name);
}

static void read_fork(struct recording *recording, const struct task_record *task, uint64_t time)
{
	const struct recorded_thread *parent = find_thread(recording, task->parent_tid)
						       ?: find_thread(recording, task->parent_pid);
	struct recorded_thread child = {.parent_pid = task->parent_pid, .is_forked = time != 0};

	if (!parent) {
		child.space = add_space(recording);
	} else if (task->pid == task->parent_pid) {
		child.space = parent->space;
		child.parent_pid = parent->parent_pid;
	} else {
		child.space = copy_space(recording, parent->space);
	}
	if (parent)
		memcpy(child.name, parent->name, sizeof(child.name));

	bool is_process = parent && task->pid != task->parent_pid;
	uint32_t creator = is_process ? parent - recording->threads.items : NO_ID;

	add_thread(recording, &(struct perf_origin){task->pid, task->tid, time}, child)->creator =
		creator;
}

static void read_task(struct recording *recording, struct perf_record *record, uint64_t time)
{
	struct task_record task;

	bytes_read(&record->body, &task, sizeof(task));

	struct recorded_thread *thread = find_thread(recording, task.tid);

	if (record->header.type == PERF_RECORD_FORK)
		read_fork(recording, &task, time);
	else if (thread)
		thread->end_time = time;
}

static uint32_t file_of(struct recording *recording, struct bytes name)
{
	AUTO_FREE char *path = perf_string(name);
	const uint64_t *known = string_map_find(&recording->file_by_path, path);

	if (known)
		return *known;
	string_map_set(&recording->file_by_path, path, recording->files.count);
	vector_push(&recording->files, (struct mapped_file){.path = TAKE(path)});
	return recording->files.count - 1;
}

static void read_mapping(struct recording *recording, struct perf_record *record, uint64_t time)
{
	struct mapping_details details = {.protection = PROT_EXEC};
	struct mapping_record start;

	bytes_read(&record->body, &start, sizeof(start));
	if (record->header.type == PERF_RECORD_MMAP2)
		bytes_read(&record->body, &details, sizeof(details));
	if ((record->header.misc & PERF_RECORD_MISC_MMAP_DATA) || record->body.failed)
		return;

	struct mapping mapping = {
		.start = start.start,
		.end = start.start + MIN(start.size, ~start.start),
		.file_offset = start.file_offset,
		.time = time,
		.file = file_of(recording, record->body),
	};
	struct mapped_file *file = &recording->files.items[mapping.file];
	struct address_space *space = space_of(recording, start.pid, time);

	if ((record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) && details.build_id_size &&
	    !file->build_id)
		file->build_id = build_id_format(
			details.build_id, MIN(details.build_id_size, sizeof(details.build_id)));
	vector_push(&space->mappings, mapping);
}

static void read_code(struct recording *recording, struct perf_record *record)
{
	struct code_record code;

	bytes_read(&record->body, &code, sizeof(code));
	if (!code.size || code.size > record->body.left || code.address + code.size < code.address)
		return;

	struct address_space *space = space_of(recording, code.pid, code.time);
	struct patch patch = {code.address, code.time, bytes_of(record->body.next, code.size)};

	vector_push(&space->patches, patch);
}

static void read_layout(struct recording *recording, struct bytes body)
{
	uint64_t number = bytes_fixed(&body, sizeof(number));

	if (number == recording->layouts.count)
		vector_push(&recording->layouts, (struct text){0});
	if (number < recording->layouts.count)
		text_append(&recording->layouts.items[number], body.next, body.left);
}

static uint64_t time_of_patching(const struct recording *recording,
				 const struct patching_record *record)
{
	return record->flags & PATCHING_IN_TICKS && recording->has_time
		       ? recording_time(recording, record->time, record->time)
		       : record->time;
}

static void read_patching(struct recording *recording, struct bytes body)
{
	struct patching_record record;

	bytes_read(&body, &record, sizeof(record));

	const struct recorded_thread *thread = find_thread(recording, record.tid);
	struct patching added = {
		.layout = record.layout < recording->layouts.count
				  ? patch_layout_check(&recording->layouts.items[record.layout])
				  : NULL,
		.bias = record.bias,
		.stubs = record.stubs,
		.from = time_of_patching(recording, &record),
		.until = UINT64_MAX,
	};

	if (!thread || body.failed)
		return;

	struct address_space *space = &recording->spaces.items[thread->space];

	vector_for_each(patching, &space->patchings)
		if (patching->stubs == added.stubs)
			patching->until = MIN(patching->until, added.from);
	if (added.layout)
		vector_push(&space->patchings, added);
}

static void read_sample(struct recording *recording, const struct perf_context *context)
{
	struct recorded_thread *thread = thread_of(recording, &context->origin);
	struct event_sample sample = {context->origin.time, context->ip, context->source};

	vector_push(&thread->samples, sample);
}

static void read_record(struct recording *recording, struct perf_record *record)
{
	struct perf_context context = perf_record_context(&recording->file, record);

	switch (record->header.type) {
	case PERF_RECORD_COMM:
		read_name(recording, record, context.origin.time);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		read_task(recording, record, context.origin.time);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		read_mapping(recording, record, context.origin.time);
		break;
	case PERF_RECORD_SAMPLE:
		read_sample(recording, &context);
		break;
	case PERF_RECORD_ITRACE_START:
		bytes_read(&record->body, &context.origin, offsetof(struct perf_origin, time));
		thread_of(recording, &context.origin);
		break;
	case PERF_RECORD_LOST:
		bytes_take(&record->body, sizeof(uint64_t));
		recording->lost_records += bytes_fixed(&record->body, sizeof(uint64_t));
		break;
	case TOOL_RECORD_CODE:
		read_code(recording, record);
		break;
	case TOOL_RECORD_PATCHING:
		read_patching(recording, record->body);
		break;
	default:
		break;
	}
}

static int compare_records(const void *left, const void *right)
{
	const struct timed_record *a = left;
	const struct timed_record *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->place.next, b->place.next);
}

static uint64_t time_of(const struct recording *recording, struct perf_record *record)
{
	struct patching_record patching;

	if (record->header.type == TOOL_RECORD_PATCHING) {
		bytes_read(&record->body, &patching, sizeof(patching));
		return time_of_patching(recording, &patching);
	}
	if (record->header.type == TOOL_RECORD_CODE)
		return bytes_fixed(&record->body, sizeof(uint64_t));
	return perf_record_context(&recording->file, record).origin.time;
}

void recording_read_tasks(struct recording *recording)
{
	VECTOR(struct timed_record) sorted = {0};
	struct bytes records = recording->file.records;
	struct perf_record record;

	while (perf_next_record(&records, &record)) {
		uint32_t type = record.header.type;

		if (type == TOOL_RECORD_LAYOUT)
			read_layout(recording, record.body);
		else if (type <= PERF_RECORD_ITRACE_START || type == TOOL_RECORD_CODE ||
			 type == TOOL_RECORD_PATCHING)
			*vector_add(&sorted) =
				(struct timed_record){time_of(recording, &record), record.whole};
	}
	vector_sort(&sorted, compare_records);
	add_space(recording);
	vector_for_each(timed, &sorted)
		if (perf_next_record(&timed->place, &record))
			read_record(recording, &record);
	vector_deinit(&sorted);
}
