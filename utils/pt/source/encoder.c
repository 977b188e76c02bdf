#include "utils/pt/source/encoder.h"

#include <errno.h>
#include <intel-pt.h>
#include <stdlib.h>

#include "utils/base/monotonic.h"
#include "utils/pt/perf/writer.h"

#define BITS_PER_PACKET 6
#define BRANCHES_PER_TICK 128
#define SYNC_PERIOD 4096
/* Leaves room for a whole period, and for the branches of one more tick. */
#define FLUSH_SIZE (ENCODER_BUFFER_SIZE - 2 * SYNC_PERIOD)

struct encoder_settings encoder_settings_now(bool with_hooks)
{
	return (struct encoder_settings){.epoch = monotonic_ns(), .compress_returns = !with_hooks};
}

void packet_encoder_init(struct packet_encoder *encoder, const struct encoder_settings *settings,
			 const char *path, int32_t tid, uint32_t number)
{
	memset(encoder, 0, offsetof(struct packet_encoder, buffer));
	encoder->settings = *settings;
	encoder->record = (struct auxtrace_record){.buffer = number, .tid = tid, .cpu = -1};
	packet_encoder_attach(encoder, path);
}

void packet_encoder_attach(struct packet_encoder *encoder, const char *path)
{
	struct pt_config config = {
		.size = sizeof(config),
		.begin = encoder->buffer,
		.end = encoder->buffer + sizeof(encoder->buffer),
	};

	encoder->path = path;
	encoder->libipt = pt_alloc_encoder(&config);
	if (!encoder->libipt)
		abort();
	encoder->record.size = MIN(encoder->record.size, sizeof(encoder->buffer));
	pt_enc_sync_set(encoder->libipt, encoder->record.size);
}

static void put(struct packet_encoder *encoder, const struct pt_packet *packet)
{
	int size = pt_enc_next(encoder->libipt, packet);

	encoder->record.size += MAX(size, 0);
}

static void flush_bits(struct packet_encoder *encoder)
{
	if (!encoder->bit_count)
		return;

	struct pt_packet packet = {
		.type = ppt_tnt_8,
		.payload.tnt = {encoder->bit_count, encoder->bits},
	};

	encoder->bit_count = 0;
	encoder->bits = 0;
	put(encoder, &packet);
}

static void flush_buffer(struct packet_encoder *encoder)
{
	AUTO_TEXT struct text record = {0};

	flush_bits(encoder);
	if (!encoder->record.size)
		return;
	perf_put_packets(&record, encoder->record, encoder->buffer);
	if (!perf_append(encoder->path, &record))
		encoder->write_failure = errno;
	encoder->record.offset += perf_padded(encoder->record.size);
	encoder->record.size = 0;
	pt_enc_sync_set(encoder->libipt, 0);
}

void packet_encoder_deinit(struct packet_encoder *encoder)
{
	flush_buffer(encoder);
	pt_free_encoder(encoder->libipt);
}

static void encode_packet(struct packet_encoder *encoder, const struct pt_packet *packet)
{
	flush_bits(encoder);
	put(encoder, packet);
}

static void put_plain(struct packet_encoder *encoder, enum pt_packet_type type)
{
	encode_packet(encoder, &(struct pt_packet){.type = type});
}

static void put_bit(struct packet_encoder *encoder, bool is_taken)
{
	encoder->bits = encoder->bits << 1 | is_taken;
	if (++encoder->bit_count == BITS_PER_PACKET)
		flush_bits(encoder);
}

static void put_ip(struct packet_encoder *encoder, enum pt_packet_type type, uint64_t ip)
{
	uint64_t changed = ip ^ encoder->last_ip;
	struct pt_packet packet = {.type = type, .payload.ip = {pt_ipc_sext_48, ip}};

	if (encoder->last_ip && changed <= UINT32_MAX)
		packet.payload.ip.ipc = changed <= UINT16_MAX ? pt_ipc_update_16 : pt_ipc_update_32;
	encoder->last_ip = ip;
	encode_packet(encoder, &packet);
}

static void put_time(struct packet_encoder *encoder, uint64_t time)
{
	encoder->last_time = MAX(time, encoder->last_time);

	uint64_t tsc = encoder->last_time - encoder->settings.epoch;

	if (!encoder->record.reference || encoder->record.size < SYNC_PERIOD)
		encoder->record.reference = tsc;
	encoder->branches_since_tick = 0;
	encode_packet(encoder, &(struct pt_packet){.type = ppt_tsc, .payload.tsc = {tsc}});
}

static void put_mode(struct packet_encoder *encoder)
{
	struct pt_packet packet = {
		.type = ppt_mode,
		.payload.mode = {.leaf = pt_mol_exec, .bits.exec.csl = 1},
	};

	encode_packet(encoder, &packet);
}

static bool sync_is_due(const struct packet_encoder *encoder)
{
	return !encoder->record.size || encoder->record.size - encoder->last_sync >= SYNC_PERIOD;
}

/* A place where decoding can begin. perf wants each saved buffer to start with one. */
static void put_sync(struct packet_encoder *encoder, uint64_t next, uint64_t time)
{
	flush_bits(encoder);
	if (encoder->record.size >= FLUSH_SIZE)
		flush_buffer(encoder);
	encoder->last_sync = encoder->record.size;
	encoder->last_ip = 0;
	encoder->returns.depth = 0;
	put_plain(encoder, ppt_psb);
	put_time(encoder, time);
	if (encoder->is_enabled) {
		put_mode(encoder);
		put_ip(encoder, ppt_fup, next);
	}
	put_plain(encoder, ppt_psbend);
}

void encode_tick(struct packet_encoder *encoder, uint64_t next, uint64_t time)
{
	if (sync_is_due(encoder))
		put_sync(encoder, next, time);
	else
		put_time(encoder, time);
}

void encode_start(struct packet_encoder *encoder, uint64_t address, uint64_t time)
{
	encode_tick(encoder, address, time);
	if (!encoder->last_ip)
		put_mode(encoder);
	put_ip(encoder, ppt_tip_pge, address);
	encoder->is_enabled = true;
}

static void put_return(struct packet_encoder *encoder, uint64_t next)
{
	if (encoder->settings.compress_returns && next &&
	    return_stack_pop(&encoder->returns) == next) {
		put_bit(encoder, true);
		return;
	}
	/* Decoders differ on whether this return pops, so rely on no earlier call. */
	encoder->returns.depth = 0;
	put_ip(encoder, ppt_tip, next);
}

bool encode_branch(struct packet_encoder *encoder, const struct instruction *branch, uint64_t next)
{
	if (instruction_is_true_call(branch))
		return_stack_push(&encoder->returns, instruction_end(branch));
	if (branch->kind == BRANCH_CONDITIONAL)
		put_bit(encoder, next != instruction_end(branch));
	else if (branch->kind == BRANCH_RETURN)
		put_return(encoder, next);
	else if (branch->is_direct)
		return false;
	else
		put_ip(encoder, ppt_tip, next);
	return ++encoder->branches_since_tick >= BRANCHES_PER_TICK;
}

void encode_system_call(struct packet_encoder *encoder, uint64_t time)
{
	put_time(encoder, time);
	put_plain(encoder, ppt_tip_pgd);
	encoder->is_enabled = false;
}

void encode_interrupt(struct packet_encoder *encoder, uint64_t address, uint64_t time)
{
	put_time(encoder, time);
	put_ip(encoder, ppt_fup, address);
	put_plain(encoder, ppt_tip_pgd);
	encoder->is_enabled = false;
}

void encode_leave(struct packet_encoder *encoder, uint64_t next, uint64_t time)
{
	put_time(encoder, time);
	put_ip(encoder, ppt_tip_pgd, next);
	put_plain(encoder, ppt_stop);
	encoder->returns.depth = 0;
	encoder->is_enabled = false;
}
