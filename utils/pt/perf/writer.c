#include "utils/pt/perf/writer.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "utils/base/memory.h"
#include "utils/base/output.h"

#define SOFTWARE_PMU_TYPE 8
#define SOFTWARE_EVENT_ID 1
#define LAYOUT_PART_SIZE (32 << 10) /* it needs no padding */

/* Where the kernel's driver has them. */
#define CONFIG_BRANCHES 0x2001
#define CONFIG_CYC 0x2
#define CONFIG_MTC 0x200
#define CONFIG_TSC 0x400
#define CONFIG_NORETCOMP 0x800
#define CONFIG_MTC_PERIOD 0x3c000

static size_t begin_record(struct text *out, uint32_t type, uint16_t misc)
{
	struct perf_event_header header = {.type = type, .misc = misc};

	text_append(out, &header, sizeof(header));
	return out->length - sizeof(header);
}

static void pad(struct text *out, size_t start)
{
	size_t size = out->length - start;

	text_repeat(out, 0, perf_padded(size) - size);
}

static void end_record(struct text *out, size_t start)
{
	pad(out, start);

	uint16_t size = out->length - start;

	memcpy(out->data + start + offsetof(struct perf_event_header, size), &size, sizeof(size));
}

static void end_kernel_record(struct text *out, size_t start, const struct perf_origin *origin)
{
	uint64_t id = SOFTWARE_EVENT_ID;

	pad(out, start);
	text_append(out, origin, sizeof(*origin));
	text_append(out, &id, sizeof(id));
	end_record(out, start);
}

void perf_put_record(struct text *out, uint32_t type, const void *body, size_t size)
{
	size_t start = begin_record(out, type, 0);

	text_append(out, body, size);
	end_record(out, start);
}

void perf_put_start(struct text *out, const struct perf_event_attr *attribute, const uint64_t *ids,
		    size_t id_count, const struct auxtrace_info *info)
{
	uint64_t header_size = PERF_PIPE_HEADER_SIZE;

	text_puts(out, PERF_MAGIC);
	text_append(out, &header_size, sizeof(header_size));

	size_t start = begin_record(out, TOOL_RECORD_ATTRIBUTE, 0);

	text_append(out, attribute, attribute->size);
	text_append(out, ids, id_count * sizeof(*ids));
	end_record(out, start);
	perf_put_record(out, TOOL_RECORD_AUXTRACE_INFO, info, sizeof(*info));
}

void perf_put_software_start(struct text *out, uint64_t epoch, bool compress_returns)
{
	struct perf_event_attr attribute = {
		.type = SOFTWARE_PMU_TYPE,
		.size = PERF_ATTR_SIZE_VER5,
		.config = CONFIG_BRANCHES | CONFIG_TSC | (compress_returns ? 0 : CONFIG_NORETCOMP),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_IDENTIFIER,
		.read_format = PERF_FORMAT_ID,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.task = 1,
		.sample_id_all = 1,
	};
	struct auxtrace_info info = {
		.type = AUXTRACE_INTEL_PT,
		.pmu_type = SOFTWARE_PMU_TYPE,
		.time_mult = 1,
		.time_zero = epoch,
		.has_time_zero = 1,
		.tsc_mask = CONFIG_TSC,
		.noretcomp_mask = CONFIG_NORETCOMP,
		.mtc_mask = CONFIG_MTC,
		.mtc_period_mask = CONFIG_MTC_PERIOD,
		.cyc_mask = CONFIG_CYC,
	};

	perf_put_start(out, &attribute, &(uint64_t){SOFTWARE_EVENT_ID}, 1, &info);
}

void perf_put_name(struct text *out, const struct perf_origin *origin, const char *name,
		   bool is_exec)
{
	size_t start =
		begin_record(out, PERF_RECORD_COMM, is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
	int32_t ids[] = {origin->pid, origin->tid};

	text_append(out, ids, sizeof(ids));
	text_append(out, name, strnlen(name, 15));
	text_putc(out, 0);
	end_kernel_record(out, start, origin);
}

static void put_task(struct text *out, uint32_t type, const struct perf_origin *origin,
		     int32_t parent_pid, int32_t parent_tid)
{
	size_t start = begin_record(out, type, 0);
	struct task_record task = {origin->pid, parent_pid, origin->tid, parent_tid, origin->time};

	text_append(out, &task, sizeof(task));
	end_kernel_record(out, start, origin);
}

void perf_put_fork(struct text *out, const struct perf_origin *child, int32_t parent_pid,
		   int32_t parent_tid)
{
	put_task(out, PERF_RECORD_FORK, child, parent_pid, parent_tid);
}

void perf_put_exit(struct text *out, const struct perf_origin *origin)
{
	put_task(out, PERF_RECORD_EXIT, origin, origin->pid, origin->tid);
}

void perf_put_mapping(struct text *out, const struct perf_origin *origin, uint64_t start,
		      uint64_t end, uint64_t file_offset, const char *path)
{
	size_t record = begin_record(out, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER);
	struct mapping_record mapping = {origin->pid, origin->tid, start, end - start, file_offset};
	struct mapping_details details = {
		.protection = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
	};

	text_append(out, &mapping, sizeof(mapping));
	text_append(out, &details, sizeof(details));
	text_append(out, path, strlen(path) + 1);
	end_kernel_record(out, record, origin);
}

void perf_put_code(struct text *out, const struct perf_origin *origin, uint64_t address,
		   const uint8_t *bytes, uint32_t size)
{
	size_t start = begin_record(out, TOOL_RECORD_CODE, 0);
	struct code_record code = {origin->time, address, origin->pid, size};

	text_append(out, &code, sizeof(code));
	text_append(out, bytes, size);
	end_record(out, start);
}

void perf_put_layout(struct text *out, uint64_t number, const struct text *layout)
{
	for (size_t done = 0; done < layout->length; done += LAYOUT_PART_SIZE) {
		size_t start = begin_record(out, TOOL_RECORD_LAYOUT, 0);

		text_append(out, &number, sizeof(number));
		text_append(out, layout->data + done, MIN(layout->length - done, LAYOUT_PART_SIZE));
		end_record(out, start);
	}
}

void perf_put_packets(struct text *out, struct auxtrace_record record, const void *packets)
{
	size_t size = record.size;

	record.size = perf_padded(size);
	perf_put_record(out, TOOL_RECORD_AUXTRACE, &record, sizeof(record));
	text_append(out, packets, size);
	text_repeat(out, 0, record.size - size);
}

bool perf_append(const char *path, struct text *records)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	size_t size = records->length;

	records->length = 0;
	return fd >= 0 && write_all(fd, records->data, size);
}
