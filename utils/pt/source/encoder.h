/*
 * Writes the packets that a CPU would write for one thread, tracing user space alone.
 *
 * The encoder is plain data, so that it may live in shared memory: if its process dies, another can
 * attach to it and save the rest.
 */
#pragma once

#include "utils/pt/instruction.h"
#include "utils/pt/perf/format.h"
#include "utils/pt/return_stack.h"

#define ENCODER_BUFFER_SIZE (64 << 10)

struct encoder_settings {
	uint64_t epoch; /* the time at which the TSC is 0; it counts ns */
	bool compress_returns;
};

/* A call that libmcount has moved changes its return address, which misleads decoders. */
struct encoder_settings encoder_settings_now(bool with_hooks);

struct packet_encoder {
	struct encoder_settings settings;
	struct auxtrace_record record; /* for what is in the buffer */
	int write_failure;             /* errno */
	uint64_t last_time;
	bool is_enabled;
	uint8_t bit_count;
	uint8_t bits;
	uint32_t branches_since_tick;
	uint64_t last_ip;
	uint64_t last_sync; /* in the buffer */
	struct return_stack returns;

	/* Valid in the process that attached last. */
	const char *path;
	struct pt_encoder *libipt;

	uint8_t buffer[ENCODER_BUFFER_SIZE];
};

/* Full buffers are appended to the perf.data at `path`. Each thread needs its own `number`. */
void packet_encoder_init(struct packet_encoder *encoder, const struct encoder_settings *settings,
			 const char *path, int32_t tid, uint32_t number);
/* Takes over an encoder that another process left. */
void packet_encoder_attach(struct packet_encoder *encoder, const char *path);
/* Saves what is still in the buffer. */
void packet_encoder_deinit(struct packet_encoder *encoder);

/* The thread enters user space. */
void encode_start(struct packet_encoder *encoder, uint64_t address, uint64_t time);
/* A near branch ran. If this returns true, encode_tick is due. */
bool encode_branch(struct packet_encoder *encoder, const struct instruction *branch, uint64_t next);
void encode_tick(struct packet_encoder *encoder, uint64_t next, uint64_t time);
/* A far branch ran. */
void encode_system_call(struct packet_encoder *encoder, uint64_t time);
/* The kernel took over before the instruction at this address ran. */
void encode_interrupt(struct packet_encoder *encoder, uint64_t address, uint64_t time);
/* An indirect branch or a return left the code that is traced, and all of its calls are over. */
void encode_leave(struct packet_encoder *encoder, uint64_t next, uint64_t time);
