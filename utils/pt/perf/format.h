/*
 * The parts of perf.data that <linux/perf_event.h> does not describe.
 *
 * Every source of PT data writes this format, so there is one reader for all of them.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#define PERF_MAGIC "PERFILE2"
#define PERF_MAGIC_SIZE 8
#define PERF_PIPE_HEADER_SIZE 16

struct perf_section {
	uint64_t offset;
	uint64_t size;
};

struct perf_file_header {
	char magic[PERF_MAGIC_SIZE];
	uint64_t size;
	uint64_t attribute_size; /* with the section of its ids */
	struct perf_section attributes;
	struct perf_section data;
	struct perf_section event_types;
	uint64_t features[4];
};

enum perf_tool_record {
	TOOL_RECORD_ATTRIBUTE = 64,
	TOOL_RECORD_TRACING_DATA = 66,
	TOOL_RECORD_BUILD_ID = 67,
	TOOL_RECORD_FINISHED_ROUND = 68,
	TOOL_RECORD_AUXTRACE_INFO = 70,
	TOOL_RECORD_AUXTRACE = 71,
	TOOL_RECORD_FEATURE = 80,
	TOOL_RECORD_COMPRESSED = 81,
	TOOL_RECORD_COMPRESSED2 = 83,
	/* ftr's own, and never exported. */
	TOOL_RECORD_CODE = 0x667472, /* a struct code_record and the bytes */
	TOOL_RECORD_LAYOUT,          /* a 64-bit number, and the next part of that patch_layout */
	TOOL_RECORD_PATCHING,
};

enum perf_feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOST_NAME = 3,
	FEATURE_KERNEL_RELEASE = 4,
	FEATURE_CPU_NAME = 8,
	FEATURE_CPUID = 9,
	FEATURE_EVENT_NAMES = 12,
	FEATURES_KNOWN,
};

#define AUXTRACE_INTEL_PT 1

/* The body of TOOL_RECORD_AUXTRACE_INFO. Older files end sooner. */
struct auxtrace_info {
	uint64_t type;
	uint64_t pmu_type;
	uint64_t time_shift;
	uint64_t time_mult;
	uint64_t time_zero;
	uint64_t has_time_zero;
	uint64_t tsc_mask;
	uint64_t noretcomp_mask;
	uint64_t switch_source;
	uint64_t is_snapshot;
	uint64_t is_per_cpu;
	uint64_t mtc_mask;
	uint64_t mtc_period_mask;
	uint64_t tsc_ctc_numerator;
	uint64_t tsc_ctc_denominator;
	uint64_t cyc_mask;
	uint64_t nominal_ratio;
	uint64_t filter_length;
};

#define SWITCH_SOURCE_TASK_RECORDS 2

/* The body of TOOL_RECORD_AUXTRACE. The packets follow, outside the record. */
struct auxtrace_record {
	uint64_t size;
	uint64_t offset;    /* in all that this buffer has held */
	uint64_t reference; /* a TSC value from about then */
	uint32_t buffer;
	int32_t tid;
	int32_t cpu; /* -1 for a thread's own buffer */
	uint32_t reserved;
};

/* The body of TOOL_RECORD_BUILD_ID, and of a feature's entry. The path follows. */
struct build_id_record {
	int32_t pid;
	uint8_t bytes[20];
	uint8_t size; /* with MISC_BUILD_ID_SIZE */
	uint8_t reserved[3];
};

#define MISC_BUILD_ID_SIZE (1 << 15)

/* From `time` on, the process has these bytes in memory, whatever its files say. */
struct code_record {
	uint64_t time;
	uint64_t address;
	int32_t pid;
	uint32_t size; /* within one page */
};

#define NO_LAYOUT UINT32_MAX
#define PATCHING_IN_TICKS 1 /* `time` is the TSC */

/* libmcount has patched a file in this thread's process, or with NO_LAYOUT removed the stubs. */
struct patching_record {
	uint64_t time;
	uint64_t bias;
	uint64_t stubs;
	uint64_t flags;
	int32_t tid;
	uint32_t layout;
};

/* What both kinds of mapping records start with. */
struct mapping_record {
	int32_t pid;
	int32_t tid;
	uint64_t start;
	uint64_t size;
	uint64_t file_offset;
};

/* What PERF_RECORD_MMAP2 has between that and the path. */
struct mapping_details {
	uint8_t build_id_size; /* with PERF_RECORD_MISC_MMAP_BUILD_ID; else device and inode */
	uint8_t reserved[3];
	uint8_t build_id[20];
	uint32_t protection;
	uint32_t flags;
};

/* The body of PERF_RECORD_FORK and PERF_RECORD_EXIT. */
struct task_record {
	int32_t pid;
	int32_t parent_pid;
	int32_t tid;
	int32_t parent_tid;
	uint64_t time;
};

/* Who a record is about, and when it was made. */
struct perf_origin {
	int32_t pid;
	int32_t tid;
	uint64_t time;
};

#define ANONYMOUS_PATH "//anon"
#define VDSO_PATH "[vdso]"
/* One mapping of this name, with pid -1, covers the kernel and its modules. */
#define KERNEL_PATH "[kernel]"
#define KERNEL_START UINT64_C(0xffffffff80000000)
