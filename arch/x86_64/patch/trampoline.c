#include "arch/x86_64/patch/trampoline.h"

#include "arch/x86_64/opcodes.h"

#define PUT(emitter, literal) put(emitter, literal, sizeof(literal) - 1)

enum {
	OPCODE_LONG_BRANCH = 0x80,
	CONDITION_MASK = 0x0f,
	MODRM_CALL_TO_JUMP = (0x2 ^ 0x4) << 3,
};

/* One trampoline in the making. */
struct emitter {
	struct trampolines *all;
	struct origin origin;
	uint8_t step; /* of the bytes that are put next */
	struct planned_patch patch;
};

void trampolines_deinit(struct trampolines *all)
{
	text_deinit(&all->code);
	vector_deinit(&all->origins);
	vector_deinit(&all->fixups);
	vector_deinit(&all->patches);
	map_deinit(&all->stand_ins);
}

static size_t here(const struct emitter *emitter)
{
	return emitter->all->code.length;
}

static void put(struct emitter *emitter, const void *bytes, size_t size)
{
	struct trampolines *all = emitter->all;

	for (size_t at = here(emitter); at < here(emitter) + size; at++) {
		if (at % ORIGIN_SPAN == 0)
			vector_push(&all->origins, emitter->origin);
		vector_last(&all->origins)->steps[at % ORIGIN_SPAN] = emitter->step;
	}
	text_append(&all->code, bytes, size);
}

static void put_distance(struct emitter *emitter, uint64_t from, uint64_t to)
{
	uint32_t distance = to - from;

	put(emitter, &distance, sizeof(distance));
}

/* From a place among the trampolines to one in the file. */
static void put_distance_to_file(struct emitter *emitter, uint64_t from, uint64_t to)
{
	vector_push(&emitter->all->fixups, here(emitter));
	put_distance(emitter, from, to);
}

static void put_target(struct emitter *emitter, const struct instruction *instruction)
{
	const uint64_t *stand_in = map_find(&emitter->all->stand_ins, target_of(instruction));
	uint64_t end = here(emitter) + sizeof(int32_t);

	if (!stand_in) {
		put_distance_to_file(emitter, end, target_of(instruction));
		return;
	}
	put_distance(emitter, end, *stand_in);
	emitter->patch.must_stay = true;
}

static void put_jump(struct emitter *emitter, uint64_t target)
{
	PUT(emitter, "\xe9");
	put_distance_to_file(emitter, here(emitter) + sizeof(int32_t), target);
}

static void put_copy(struct emitter *emitter, const struct instruction *instruction)
{
	const struct form *form = &instruction->form;
	uint64_t end = here(emitter) + form->size;
	size_t rest = form->displacement_offset + sizeof(int32_t);

	if (form->base != BASE_CODE) {
		put(emitter, instruction->bytes, form->size);
		return;
	}
	put(emitter, instruction->bytes, form->displacement_offset);
	emitter->patch.operand_offset =
		instruction->address + form->displacement_offset - emitter->patch.address;
	emitter->patch.operand_copy = here(emitter);
	put_distance_to_file(emitter, end, reference_of(instruction));
	put(emitter, instruction->bytes + rest, form->size - rest);
}

/*
 * The callee must find the original return address. A real call, unlike a push, keeps the
 * processor's predictions of later returns in step.
 */
static void put_call(struct emitter *emitter, const struct instruction *call)
{
	PUT(emitter, "\xe8\x01\0\0\0"); /* call 1f */

	uint64_t pushed = here(emitter);

	emitter->step |= STEP_PUSHED;
	PUT(emitter, "\xcc\x48\x81\x04\x24"); /* int3; 1: addq $distance, (%rsp) */
	put_distance_to_file(emitter, pushed, call->end);
	emitter->patch.moves_call = true;
	if (call->form.flow == FLOW_CALL) {
		PUT(emitter, "\xe9");
		put_target(emitter, call);
		return;
	}

	size_t modrm = here(emitter) + call->form.modrm_offset;

	put_copy(emitter, call);
	emitter->all->code.data[modrm] ^= MODRM_CALL_TO_JUMP;
}

static void put_branch(struct emitter *emitter, const struct instruction *branch)
{
	uint8_t condition = branch->bytes[branch->form.immediate_offset - 1] & CONDITION_MASK;
	const uint8_t opcode[] = {0x0f, OPCODE_LONG_BRANCH | condition};

	put(emitter, opcode, sizeof(opcode));
	put_target(emitter, branch);
}

static void put_moved(struct emitter *emitter, const struct instruction *instruction)
{
	switch (instruction->form.flow) {
	case FLOW_NOP:
		break;
	case FLOW_CALL:
	case FLOW_INDIRECT_CALL:
		put_call(emitter, instruction);
		break;
	case FLOW_BRANCH:
		put_branch(emitter, instruction);
		break;
	case FLOW_SHORT_BRANCH:
		put(emitter, instruction->bytes, instruction->form.immediate_offset);
		PUT(emitter, "\x02\xeb\x05\xe9"); /* to 1f; jmp 2f; 1: jmp target; 2: */
		put_target(emitter, instruction);
		break;
	case FLOW_JUMP:
		PUT(emitter, "\xe9");
		put_target(emitter, instruction);
		break;
	default:
		put_copy(emitter, instruction);
	}
}

static void pad(struct emitter *emitter)
{
	const uint8_t filler = OPCODE_BREAKPOINT;

	while (here(emitter) % ORIGIN_SPAN)
		put(emitter, &filler, 1);
}

/* The address of the hook comes before the first trampoline. */
static struct emitter begin(struct trampolines *all, uint64_t function, bool is_entry_only)
{
	struct emitter emitter = {
		all, {.function = function, .is_entry_only = is_entry_only}, 0, {0}};

	if (!here(&emitter))
		put(&emitter, (const char[ORIGIN_SPAN]){0}, ORIGIN_SPAN);
	emitter.patch.trampoline = here(&emitter);
	PUT(&emitter, "\xff\x15"); /* call *hook(%rip) */
	put_distance(&emitter, here(&emitter) + sizeof(int32_t), 0);
	return emitter;
}

void trampolines_add_stand_in(struct trampolines *all, uint64_t function, bool is_entry_only)
{
	struct emitter emitter = begin(all, function, is_entry_only);

	map_set(&all->stand_ins, function, emitter.patch.trampoline);
	put_jump(&emitter, function);
	pad(&emitter);
}

void trampolines_redirect(struct trampolines *all, const struct instruction *call)
{
	struct planned_patch patch = {
		.address = call->address,
		.trampoline = *map_find(&all->stand_ins, target_of(call)),
		.size = call->form.size,
		.is_redirection = true,
	};

	memcpy(patch.original, call->bytes, patch.size);
	vector_push(&all->patches, patch);
}

void trampolines_add(struct trampolines *all, uint64_t function, const struct opening *opening,
		     bool is_entry_only)
{
	const struct instruction *first = opening->instructions;
	const struct instruction *last = first + opening->count - 1;
	struct emitter emitter = begin(all, function, is_entry_only);

	emitter.patch.address = opening->address;
	emitter.patch.size = opening->end - opening->address;
	memcpy(emitter.patch.original, first->bytes, emitter.patch.size);
	/* The hook takes a `pop %r10` behind it for part of a nested function's call. */
	if (first->form.effect == EFFECT_POP)
		PUT(&emitter, "\x90");
	for (const struct instruction *instruction = first; instruction <= last; instruction++) {
		emitter.step = instruction->address - function;
		put_moved(&emitter, instruction);
	}
	if (goes_on(last) && !is_call(last)) {
		emitter.step = last->end - function;
		put_jump(&emitter, last->end);
	}
	pad(&emitter);
	vector_push(&all->patches, emitter.patch);
}
