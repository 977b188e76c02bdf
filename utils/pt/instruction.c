/*
 * libipt does not export its instruction decoder. It is reached by decoding the first instruction
 * of a tiny trace, whose code is whatever the caller gave.
 */
#include "utils/pt/instruction.h"

#include <intel-pt.h>

#include "utils/base/memory.h"

static const struct pt_packet probe_packets[] = {
	{.type = ppt_psb},
	{.type = ppt_mode, .payload.mode = {.leaf = pt_mol_exec, .bits.exec.csl = 1}},
	{.type = ppt_fup, .payload.ip = {pt_ipc_sext_48, CODE_PAGE_SIZE}},
	{.type = ppt_psbend},
	{.type = ppt_tnt_8, .payload.tnt = {.bit_size = 2}},
};

struct classifier {
	uint8_t trace[32];
	struct pt_insn_decoder *decoder;
	const uint8_t *bytes;
	size_t size;
};

static int read_code(uint8_t *buffer, size_t size, const struct pt_asid *asid, uint64_t address,
		     void *context)
{
	const struct classifier *classifier = context;

	(void)asid;
	if (address != CODE_PAGE_SIZE || !classifier->size)
		return -pte_nomap;
	size = MIN(size, classifier->size);
	memcpy(buffer, classifier->bytes, size);
	return (int)size;
}

struct classifier *classifier_create(void)
{
	struct classifier *classifier = xcalloc(1, sizeof(*classifier));
	struct pt_config config = {
		.size = sizeof(config),
		.begin = classifier->trace,
		.end = classifier->trace + sizeof(classifier->trace),
	};
	struct pt_encoder *encoder = pt_alloc_encoder(&config);

	classifier->decoder = pt_insn_alloc_decoder(&config);
	if (!encoder || !classifier->decoder)
		abort();
	for (size_t i = 0; i < ARRAY_SIZE(probe_packets); i++)
		pt_enc_next(encoder, &probe_packets[i]);
	pt_free_encoder(encoder);
	pt_image_set_callback(pt_insn_get_image(classifier->decoder), read_code, classifier);
	return classifier;
}

void classifier_destroy(struct classifier *classifier)
{
	if (!classifier)
		return;
	pt_insn_free_decoder(classifier->decoder);
	free(classifier);
}

static enum branch_kind kind_of(enum pt_insn_class class)
{
	switch (class) {
	case ptic_cond_jump:
		return BRANCH_CONDITIONAL;
	case ptic_jump:
		return BRANCH_JUMP;
	case ptic_call:
		return BRANCH_CALL;
	case ptic_return:
		return BRANCH_RETURN;
	case ptic_far_call:
		return BRANCH_FAR_CALL;
	case ptic_far_return:
		return BRANCH_FAR_RETURN;
	case ptic_far_jump:
		return BRANCH_FAR_JUMP;
	default:
		return BRANCH_NONE;
	}
}

bool instruction_is_prefix(uint8_t byte)
{
	static const uint8_t legacy[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
					 0x66, 0x67, 0xf0, 0xf2, 0xf3};

	return (byte & 0xf0) == 0x40 || memchr(legacy, byte, sizeof(legacy));
}

/* Near jumps and calls are indirect if their opcode is ff, and else end in their distance. */
static void find_target(const uint8_t *bytes, struct instruction *branch)
{
	const uint8_t *end = bytes + branch->size;
	int32_t distance = (int8_t)end[-1]; /* NOLINT(bugprone-signed-char-misuse) */

	while (bytes < end - 1 && instruction_is_prefix(*bytes))
		bytes++;
	if (*bytes == 0xff)
		return;
	if (end - bytes > (ptrdiff_t)sizeof(distance))
		memcpy(&distance, end - sizeof(distance), sizeof(distance));
	branch->is_direct = true;
	branch->target = instruction_end(branch) + distance;
}

bool classify(struct classifier *classifier, uint64_t address, const uint8_t *bytes, size_t size,
	      struct instruction *instruction)
{
	struct pt_insn decoded = {0};
	struct pt_event event;

	classifier->bytes = bytes;
	classifier->size = size;
	for (int status = pt_insn_sync_set(classifier->decoder, 0);
	     status >= 0 && (status & pts_event_pending);)
		status = pt_insn_event(classifier->decoder, &event, sizeof(event));
	/* This fails for a branch that the trace does not fit, but only after decoding it. */
	pt_insn_next(classifier->decoder, &decoded, sizeof(decoded));

	*instruction = (struct instruction){.address = address};
	if (decoded.iclass == ptic_error || !decoded.size || decoded.size > size)
		return false;
	instruction->size = decoded.size;
	instruction->kind = kind_of(decoded.iclass);
	instruction->is_ptwrite = decoded.iclass == ptic_ptwrite;
	if (instruction->kind != BRANCH_NONE && instruction->kind <= BRANCH_CALL)
		find_target(bytes, instruction);
	return true;
}
