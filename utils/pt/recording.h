/* What a perf.data says beside its packets: threads, their code, and where the packets lie. */
#pragma once

#include <intel-pt.h>

#include "utils/pt/patching.h"
#include "utils/pt/perf/file.h"
#include "utils/trace/metadata.h"

struct mapped_file {
	char *path;
	char *build_id; /* hexadecimal, or NULL if the recording has none */
};

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t file_offset;
	uint64_t time;
	uint32_t file;
};

struct patch {
	uint64_t address;
	uint64_t time;
	struct bytes bytes;
};

/* The code of one process, from a fork or exec to the next exec. The lists are in time order. */
struct address_space {
	VECTOR(struct mapping) mappings;
	VECTOR(struct patch) patches;
	VECTOR(struct patching) patchings;
};

#define KERNEL_SPACE 0

/* A process's own space, or for the upper half of the addresses the kernel's. */
static inline uint32_t space_holding(uint32_t own, uint64_t address)
{
	return (int64_t)address < 0 ? KERNEL_SPACE : own;
}

/* A sample of another event, such as a branch miss. */
struct event_sample {
	uint64_t time;
	uint64_t ip;
	uint32_t source;
};

/* One thread in one program. */
struct recorded_thread {
	int32_t pid;
	int32_t tid;
	int32_t parent_pid;
	uint32_t space;
	uint32_t earlier; /* the last with this tid before it, or NO_ID */
	uint32_t later;
	uint32_t creator; /* of a new process, or NO_ID */
	bool is_forked;   /* it starts in the middle of a call that another thread made */
	char name[16];
	uint64_t start_time;
	uint64_t end_time; /* 0 if it is not known */
	VECTOR(struct event_sample) samples;
};

/* Packets that lie together in the file. */
struct packet_span {
	uint64_t file_offset;
	uint64_t size;
	uint64_t reference;
	uint64_t position; /* the size of the buffer's earlier spans */
	bool follows_loss; /* or else it goes on where the one before ended */
};

struct task_switch {
	uint64_t time;
	int32_t tid; /* that runs from then on; -1 if the next switch tells */
};

/* The packets of one CPU or one thread. */
struct packet_buffer {
	int32_t cpu; /* -1 for a thread's */
	int32_t tid;
	VECTOR(struct packet_span) spans;
	VECTOR(struct task_switch) switches;
};

struct recording {
	int fd; /* borrowed */
	struct perf_file file;
	struct auxtrace_info info;
	struct pt_config config; /* for libipt, but for the packets' place */
	bool has_time;
	bool has_branches;
	bool compresses_returns;
	uint64_t lost_records;

	VECTOR(struct mapped_file) files;
	VECTOR(struct text) layouts; /* of libmcount's patches, unchecked */
	VECTOR(struct address_space) spaces;
	VECTOR(struct recorded_thread) threads;
	VECTOR(struct packet_buffer) buffers;
	struct map thread_by_tid; /* the last */
	struct string_map file_by_path;
};

MUST_CHECK struct error *recording_init(struct recording *recording, int fd);
void recording_deinit(struct recording *recording);

/* The thread that had this tid at that time, or NO_ID. */
uint32_t recording_thread(const struct recording *recording, int32_t tid, uint64_t time);
/* The same for the thread that was writing to a buffer. */
uint32_t recording_writer(const struct recording *recording, const struct packet_buffer *buffer,
			  uint64_t time);
/* The file that is the thread's program, or NO_ID. */
uint32_t recording_program(const struct recording *recording, const struct recorded_thread *thread);
/* It borrows the name, and has no program. */
struct trace_thread recording_describe_thread(const struct recording *recording, uint32_t index);
/* The time in ns of a TSC packet. `reference` gives the bits that packets leave out. */
uint64_t recording_time(const struct recording *recording, uint64_t tsc, uint64_t reference);

/* The time at which to look for code. Without times, the last mapping is the best guess. */
static inline uint64_t recording_code_time(const struct recording *recording, uint64_t time)
{
	return recording->has_time ? time : UINT64_MAX - 1;
}

/* Copies packets from a position among a buffer's spans. What cannot be read is zeros. */
void recording_read_packets(const struct recording *recording, const struct packet_buffer *buffer,
			    uint64_t position, size_t size, uint8_t *out);
/* The span that holds a position. The buffer must have one. */
const struct packet_span *packet_buffer_span(const struct packet_buffer *buffer, uint64_t position);

/* When something held, from the first time up to but not including the second. */
struct period {
	uint64_t from;
	uint64_t until;
};

/* The mapping at an address and a time, or NULL. Narrows `period` to when that is so. */
const struct mapping *address_space_find(const struct address_space *space, uint64_t address,
					 uint64_t time, struct period *period);

/* The same for libmcount's patches: those with a stub at the address, or an edit in the bytes. */
const struct patching *address_space_patching(const struct address_space *space, uint64_t address,
					      size_t size, uint64_t time, struct period *period);

/* The parts of recording_init. */
void recording_read_tasks(struct recording *recording);
void recording_read_buffers(struct recording *recording);
