#include "utils/pt/recording.h"

#include "utils/base/strings.h"
#include "utils/symbols/elf_file.h"

#define TSC_PACKET_BITS 56

static bool find_info(struct recording *recording)
{
	struct bytes records = recording->file.records;
	struct auxtrace_info *info = &recording->info;

	for (struct perf_record record; perf_next_record(&records, &record);) {
		if (record.header.type != TOOL_RECORD_AUXTRACE_INFO)
			continue;
		bytes_read(&record.body, info, MIN(record.body.left, sizeof(*info)));
		return (uint32_t)info->type == AUXTRACE_INTEL_PT;
	}
	return false;
}

static const struct perf_event_attr *find_attribute(const struct recording *recording)
{
	vector_for_each(source, &recording->file.sources)
		if (source->attribute.type == recording->info.pmu_type)
			return &source->attribute;
	return NULL;
}

/* Without its errata, some CPUs' traces decode to nothing. A CPU too new for libipt has none. */
static void read_cpu(struct recording *recording)
{
	static const char vendor[] = "GenuineIntel";
	struct bytes feature = recording->file.features[FEATURE_CPUID];
	AUTO_FREE char *id = perf_counted_string(&feature);
	unsigned long numbers[3] = {0};

	if (!starts_with(id, vendor))
		return;

	char *next = id + strlen(vendor);

	for (size_t i = 0; i < ARRAY_SIZE(numbers) && *next == ','; i++)
		numbers[i] = strtoul(next + 1, &next, 10);
	recording->config.cpu = (struct pt_cpu){pcv_intel, numbers[0], numbers[1], numbers[2]};
	pt_cpu_errata(&recording->config.errata, &recording->config.cpu);
}

static void read_settings(struct recording *recording, uint64_t config)
{
	const struct auxtrace_info *info = &recording->info;
	const uint64_t pass_through = 1;
	const uint64_t branch_enable = 1 << 13;

	recording->has_time = (config & info->tsc_mask) && info->time_mult && info->time_shift < 64;
	recording->has_branches = !(config & pass_through) || (config & branch_enable);
	recording->compresses_returns = !(config & info->noretcomp_mask);
	recording->config.size = sizeof(recording->config);
	recording->config.cpuid_0x15_ebx = info->tsc_ctc_numerator;
	recording->config.cpuid_0x15_eax = info->tsc_ctc_denominator;
	recording->config.nom_freq = info->nominal_ratio;
	if (info->mtc_period_mask)
		recording->config.mtc_freq = ((config & info->mtc_period_mask) >>
					      __builtin_ctzll(info->mtc_period_mask)) &
					     15;
	read_cpu(recording);
}

static void read_build_id(struct recording *recording, struct perf_record *record)
{
	struct build_id_record id;

	bytes_read(&record->body, &id, sizeof(id));

	AUTO_FREE char *path = perf_string(record->body);
	const uint64_t *index = string_map_find(&recording->file_by_path, path);
	size_t size = record->header.misc & MISC_BUILD_ID_SIZE ? id.size : sizeof(id.bytes);

	if (index && !recording->files.items[*index].build_id)
		recording->files.items[*index].build_id =
			build_id_format(id.bytes, MIN(size, sizeof(id.bytes)));
}

static void read_build_ids(struct recording *recording)
{
	struct bytes list = recording->file.features[FEATURE_BUILD_ID];
	struct bytes records = recording->file.records;
	struct perf_record record;

	while (perf_next_record(&list, &record))
		read_build_id(recording, &record);
	while (perf_next_record(&records, &record))
		if (record.header.type == TOOL_RECORD_BUILD_ID)
			read_build_id(recording, &record);
}

static struct error *read_recording(struct recording *recording)
{
	const struct perf_event_attr *attribute =
		find_info(recording) ? find_attribute(recording) : NULL;

	if (!attribute)
		return error_create(ERROR_UNSUPPORTED, "it holds no Intel PT data; record with "
						       "perf record -e intel_pt//u");
	read_settings(recording, attribute->config);
	if (recording->info.is_per_cpu && !recording->has_time)
		return error_create(ERROR_UNSUPPORTED,
				    "its threads share CPU buffers that have no times, and cannot "
				    "be told apart; record with tsc, or with --per-thread");
	recording_read_tasks(recording);
	recording_read_buffers(recording);
	read_build_ids(recording);
	return NULL;
}

struct error *recording_init(struct recording *recording, int fd)
{
	*recording = (struct recording){.fd = fd};

	struct error *error = perf_file_init(&recording->file, fd) ?: read_recording(recording);

	if (error)
		recording_deinit(recording);
	return error;
}

void recording_deinit(struct recording *recording)
{
	vector_for_each(file, &recording->files) {
		free(file->path);
		free(file->build_id);
	}
	vector_for_each(space, &recording->spaces) {
		vector_deinit(&space->mappings);
		vector_deinit(&space->patches);
		vector_deinit(&space->patchings);
	}
	vector_for_each(layout, &recording->layouts)
		text_deinit(layout);
	vector_for_each(thread, &recording->threads)
		vector_deinit(&thread->samples);
	vector_for_each(buffer, &recording->buffers) {
		vector_deinit(&buffer->spans);
		vector_deinit(&buffer->switches);
	}
	vector_deinit(&recording->files);
	vector_deinit(&recording->layouts);
	vector_deinit(&recording->spaces);
	vector_deinit(&recording->threads);
	vector_deinit(&recording->buffers);
	map_deinit(&recording->thread_by_tid);
	string_map_deinit(&recording->file_by_path);
	perf_file_deinit(&recording->file);
	*recording = (struct recording){0};
}

uint32_t recording_thread(const struct recording *recording, int32_t tid, uint64_t time)
{
	const uint64_t *last = map_find(&recording->thread_by_tid, (uint32_t)tid);
	const struct recorded_thread *threads = recording->threads.items;

	if (!last)
		return NO_ID;

	uint32_t index = *last;

	while (threads[index].start_time > time && threads[index].earlier != NO_ID)
		index = threads[index].earlier;
	return index;
}

uint32_t recording_writer(const struct recording *recording, const struct packet_buffer *buffer,
			  uint64_t time)
{
	const struct task_switch *switches = buffer->switches.items;
	size_t count = buffer->switches.count;

	if (!count)
		return recording_thread(recording, buffer->tid, time);

	size_t low = FIRST_WHERE(i, 1, count, switches[i].time > time) - 1;

	/* The CPU starts tracing a thread a little before the kernel notes the switch. */
	while (switches[low].tid == -1 && low + 1 < count)
		low++;
	while (switches[low].tid == -1 && low)
		low--;
	return recording_thread(recording, switches[low].tid, time);
}

uint32_t recording_program(const struct recording *recording, const struct recorded_thread *thread)
{
	const struct address_space *space = &recording->spaces.items[thread->space];
	uint32_t first = NO_ID;

	/* The kernel maps the program first, but the software sources meet the loader before it. */
	vector_for_each(mapping, &space->mappings) {
		const char *name = basename(recording->files.items[mapping->file].path);

		if (first == NO_ID)
			first = mapping->file;
		if (strncmp(name, "ld-", 3) != 0 && name[0] != '[' && !strstr(name, ".so"))
			return mapping->file;
	}
	return first;
}

struct trace_thread recording_describe_thread(const struct recording *recording, uint32_t index)
{
	const struct recorded_thread *thread = &recording->threads.items[index];

	return (struct trace_thread){
		.pid = thread->pid,
		.tid = thread->tid,
		.parent_pid = thread->parent_pid,
		.program = NO_ID,
		.name = thread->name,
		.start_time = recording->has_time ? MIN(thread->start_time, INT64_MAX) : 0,
		.end_time = recording->has_time ? MIN(thread->end_time, INT64_MAX) : 0,
	};
}

uint64_t recording_time(const struct recording *recording, uint64_t tsc, uint64_t reference)
{
	const struct auxtrace_info *info = &recording->info;
	const unsigned int missing = 64 - TSC_PACKET_BITS;
	int64_t distance = (int64_t)((tsc - reference) << missing) >> missing;
	unsigned __int128 scaled = (unsigned __int128)(reference + distance) * info->time_mult;

	return info->time_zero + (uint64_t)(scaled >> info->time_shift);
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t address,
					 uint64_t time, struct period *period)
{
	const struct mapping *found = NULL;

	vector_for_each(mapping, &space->mappings) {
		if (address < mapping->start || address >= mapping->end)
			continue;
		/* A thread's clock lags, so the first mapping also serves for earlier times. */
		if (found && mapping->time > time) {
			period->until = MIN(period->until, mapping->time);
			break;
		}
		if (found)
			period->from = MAX(period->from, mapping->time);
		found = mapping;
	}
	return found;
}

const struct patching *address_space_patching(const struct address_space *space, uint64_t address,
					      size_t size, uint64_t time, struct period *period)
{
	const struct patching *found = NULL;

	vector_for_each(patching, &space->patchings) {
		if (!patching_has_stub(patching, address) &&
		    !patching_may_edit(patching, address, size))
			continue;
		if (time < patching->from) {
			period->until = MIN(period->until, patching->from);
		} else if (time >= patching->until) {
			period->from = MAX(period->from, patching->until);
		} else {
			period->from = MAX(period->from, patching->from);
			period->until = MIN(period->until, patching->until);
			found = patching;
		}
	}
	return found;
}
