#include "libmcount/capture.h"

#include "arch/x86_64/runtime/float_registers.h"
#include "libmcount/capture_format.h"
#include "libmcount/capture_memory.h"
#include "libmcount/capture_program.h"
#include "libmcount/modules.h"
#include "libmcount/payload.h"
#include "utils/base/macros.h"

static void put_symbol_note(struct payload *payload, uintptr_t address, bool search_all)
{
	struct __attribute__((packed)) {
		struct note_header header;
		uint64_t address;
		uint32_t id;
	} note = {
		.header = {NOTE_SYMBOL, sizeof(note) - sizeof(note.header)},
		.address = address,
		.id = address ? modules_symbol_at(address, search_all) : NO_SYMBOL,
	};

	if (note.id != NO_SYMBOL)
		payload_put(payload, &note, sizeof(note));
}

static void add_notes(struct capture *capture, struct capture_step step, uintptr_t address,
		      uint64_t length)
{
	size_t counted_size = MIN(length, step.size);

	switch (step.operation) {
	case CAPTURE_MEMORY:
	case CAPTURE_STRING:
		capture_memory(capture, address, step.size, step.operation == CAPTURE_STRING);
		break;
	case CAPTURE_COUNTED:
	case CAPTURE_BOUNDED:
		capture_memory(capture, address, counted_size, step.operation == CAPTURE_BOUNDED);
		break;
	case CAPTURE_SYMBOL:
		put_symbol_note(capture->payload, address, step.number);
		break;
	case CAPTURE_FORMAT:
	case CAPTURE_SCAN_FORMAT:
		capture_format_arguments(capture, address, step);
		break;
	default:
		break;
	}
}

/* Not inlined, so that its large frame is not added to the deepest path. */
static NOT_INLINED uint64_t load_float(struct capture_step step)
{
	if (step.operation == CAPTURE_VECTOR)
		return vector_register_half(step.number, step.operand);
	return extended_register_half(step.number, step.operand);
}

static uint64_t load_register(const struct hook_registers *registers, struct capture_step step)
{
	return registers->general[step.number % GPR_COUNT] + step.operand;
}

static uint64_t load(struct capture *capture, struct capture_step step, uint64_t word)
{
	switch (step.operation) {
	case CAPTURE_SLOT:
		return capture->slot + step.operand;
	case CAPTURE_SITE:
		return capture->hook_address + step.operand;
	case CAPTURE_FETCH:
		return capture_fetch(capture, word + step.operand, step.number);
	case CAPTURE_ADD:
		return word + step.operand;
	case CAPTURE_SHIFT_IN:
		return word << 32 | (uint32_t)step.operand;
	default:
		return load_float(step);
	}
}

static void put_word(struct payload *payload, uint64_t word, size_t size)
{
	if (size)
		payload_put_number(payload, word, MIN(size, sizeof(word)));
}

/* The program lies in shared memory, so any bytes must be harmless. */
void capture_values(const struct capture_job *job, uintptr_t slot, struct payload *payload)
{
	const struct capture_step *steps = (const struct capture_step *)job->program;
	const struct hook_registers *registers = job->registers;
	struct capture capture; /* an initialiser would clear the whole window */
	uint64_t word = 0;
	uint64_t length = 0;

	capture.registers = registers;
	capture.slot = slot;
	capture.hook_address = job->hook_address;
	capture.payload = payload;
	capture.window_start = 0;
	capture.window_size = 0;

	for (size_t i = 0; i < job->size / sizeof(*steps); i++) {
		struct capture_step step = steps[i];

		if (step.operation == CAPTURE_REGISTER) {
			word = load_register(registers, step);
			put_word(payload, word, step.size);
		} else if (step.operation < CAPTURE_LENGTH) {
			word = load(&capture, step, word);
			put_word(payload, word, step.size);
		} else if (step.operation == CAPTURE_LENGTH) {
			length = word;
		} else {
			add_notes(&capture, step, word, length);
		}
	}
}
