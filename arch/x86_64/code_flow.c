#include "arch/x86_64/code_flow.h"

#ifdef HAVE_CAPSTONE

#include <string.h>

#include "arch/x86_64/jump_tables.h"
#include "arch/x86_64/operands.h"
#include "utils/base/strings.h"

/* A value that is still alive after so many instructions is given up on. */
#define MAX_STEPS 20000

/* Sets of general registers. */
enum {
	RAX = REGISTER_BIT(GPR_RAX),
	RDX = REGISTER_BIT(GPR_RDX),
	RCX = REGISTER_BIT(GPR_RCX),
	RSI = REGISTER_BIT(GPR_RSI),
	RDI = REGISTER_BIT(GPR_RDI),
	R8 = REGISTER_BIT(GPR_R8),
	R9 = REGISTER_BIT(GPR_R9),
	R10 = REGISTER_BIT(GPR_R10),
	R11 = REGISTER_BIT(GPR_R11),
	ARGUMENTS = RDI | RSI | RDX | RCX | R8 | R9,
	RESULTS = RAX | RDX,
	CALLER_SAVED = ARGUMENTS | RAX | R10 | R11,
};

struct code_flow {
	struct decoder decoder;
	uint16_t register_bits[X86_REG_ENDING];
	struct data_reader data;

	struct code code;
	struct code function;
	bool cases_listed;
	case_vector cases;
	/* The sweep from the function's start has come to this instruction. */
	uint64_t swept_start;
	uint64_t swept_end;
};

/* A place that a loaded value reaches, and the registers that hold it there. */
struct path {
	uint64_t address;
	unsigned int holders;
};

struct search {
	struct code_flow *flow;
	VECTOR(struct path) pending;
	struct map seen; /* an address to the holders that were followed from it */
	bool called;
};

struct code_flow *code_flow_create(struct data_reader data)
{
	struct code_flow *flow = xcalloc(1, sizeof(*flow));

	if (!disassembler_init(&flow->decoder)) {
		free(flow);
		return NULL;
	}
	for (unsigned int name = 0; name < X86_REG_ENDING; name++) {
		unsigned int number = register_number(name);

		if (number < GPR_COUNT && number != GPR_RSP)
			flow->register_bits[name] = REGISTER_BIT(number);
	}
	flow->data = data;
	return flow;
}

void code_flow_destroy(struct code_flow *flow)
{
	if (!flow)
		return;
	disassembler_deinit(&flow->decoder);
	vector_deinit(&flow->cases);
	free(flow);
}

void code_flow_set_function(struct code_flow *flow, const struct code *code, uint64_t start,
			    uint64_t end)
{
	flow->code = *code;
	flow->function = code_slice(code, start, end);
	flow->cases_listed = false;
	flow->cases.count = 0;
	flow->swept_start = start;
	flow->swept_end = start;
}

/* Moves on to the instruction that holds an address. False if an unknown one is in the way. */
static bool sweep_to(struct code_flow *flow, uint64_t address)
{
	while (flow->swept_end <= address) {
		size_t size = decoder_size(&flow->decoder, &flow->code, flow->swept_end);

		if (!size)
			return false;
		flow->swept_start = flow->swept_end;
		flow->swept_end += size;
	}
	return true;
}

bool code_flow_may_be_instruction(struct code_flow *flow, uint64_t start, uint64_t end)
{
	if (!sweep_to(flow, start))
		return true;
	for (uint64_t address = flow->swept_start; address < start; address++) {
		if (!is_instruction_prefix(flow->code.bytes[address - flow->code.address]))
			return false;
	}
	return flow->swept_end == end;
}

static unsigned int register_bit(const struct code_flow *flow, unsigned int name)
{
	return name < X86_REG_ENDING ? flow->register_bits[name] : 0;
}

/* The registers that an operand is or is addressed by. */
static unsigned int operand_registers(const struct code_flow *flow, const cs_x86_op *operand)
{
	if (operand->type == X86_OP_MEM)
		return register_bit(flow, operand->mem.base) |
		       register_bit(flow, operand->mem.index);
	return operand->type == X86_OP_REG ? register_bit(flow, operand->reg) : 0;
}

/* Those of the operands from `first` on, and those that it reads without naming them. */
static unsigned int used_registers(const struct code_flow *flow, const cs_detail *detail, int first)
{
	unsigned int used = 0;

	for (int i = first; i < detail->x86.op_count; i++)
		used |= operand_registers(flow, &detail->x86.operands[i]);
	for (int i = 0; i < detail->regs_read_count; i++)
		used |= register_bit(flow, detail->regs_read[i]);
	return used;
}

static bool is_register(const cs_x86_op *operand, size_t least_size)
{
	return operand->type == X86_OP_REG && operand->size >= least_size;
}

/* Capstone's own account of what is read and written has gaps, so only sure cases are listed. */
static bool overwrites_first_operand(const cs_insn *instruction)
{
	static const char *const families[] = {"mov",   "lea",     "pop",     "set", "cvt",
					       "vmov",  "vcvt",    "bsf",     "bsr", "tzcnt",
					       "lzcnt", "pmovmsk", "vpmovmsk"};
	const cs_x86 *x86 = &instruction->detail->x86;

	if (x86->operands[0].type != X86_OP_REG)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		if (starts_with(instruction->mnemonic, families[i]))
			return true;
	}
	return instruction->id == X86_INS_IMUL && x86->op_count == 3;
}

static bool clears_register(const cs_insn *instruction)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;

	return instruction->id == X86_INS_XOR && is_register(&operands[0], sizeof(uint32_t)) &&
	       is_register(&operands[1], sizeof(uint32_t)) && operands[0].reg == operands[1].reg;
}

static bool copies_register(const cs_insn *instruction)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;

	return instruction->id == X86_INS_MOV && operands[0].type == X86_OP_REG &&
	       is_register(&operands[1], sizeof(uint64_t));
}

static void follow(struct search *search, uint64_t address, unsigned int holders)
{
	const uint64_t *seen = map_find(&search->seen, address);
	unsigned int known = seen ? *seen : 0;

	if (!(holders & ~known))
		return;
	map_set(&search->seen, address, holders | known);
	vector_push(&search->pending, ((struct path){address, holders | known}));
}

/* Each step_ function follows the value past one instruction, and is false if it may escape. */

static bool step_plain(struct search *search, const cs_insn *instruction, unsigned int holders)
{
	const cs_detail *detail = instruction->detail;
	unsigned int first = operand_registers(search->flow, &detail->x86.operands[0]);
	unsigned int sources = used_registers(search->flow, detail, 1);

	if (copies_register(instruction) && first && (sources & holders))
		holders |= first;
	else if (clears_register(instruction) ||
		 (overwrites_first_operand(instruction) && !(sources & holders)))
		holders &= ~first;
	else if (instruction->id != X86_INS_NOP &&
		 (used_registers(search->flow, detail, 0) & holders))
		return false;
	follow(search, instruction->address + instruction->size, holders);
	return true;
}

/* What calls and tail calls have in common. */
static bool step_transfer(struct search *search, const cs_x86_op *target, unsigned int holders)
{
	unsigned int callee = operand_registers(search->flow, target) & holders;

	if (callee && target->type == X86_OP_MEM)
		return false;
	/* For a second call, clang moves it to a spare argument register if it runs short. */
	if (search->called)
		holders &= ~callee | RDI | RSI;
	search->called |= callee != 0;
	return !(holders & ARGUMENTS);
}

static bool step_call(struct search *search, const cs_insn *instruction, unsigned int holders)
{
	const cs_x86_op *target = &instruction->detail->x86.operands[0];
	uint64_t next = instruction->address + instruction->size;

	/* A compiler that knows the callee may count on any register that it leaves alone. */
	unsigned int kept = target->type == X86_OP_IMM ? holders : holders & ~CALLER_SAVED;

	/* A call that ends its function does not return. */
	if (next != search->flow->function.address + search->flow->function.size)
		follow(search, next, kept);
	return step_transfer(search, target, holders);
}

/* False if no table is known for the jump. */
static bool step_switch(struct search *search, uint64_t jump, unsigned int holders)
{
	struct code_flow *flow = search->flow;
	bool known = false;

	if (!flow->cases_listed)
		jump_tables_list(&flow->decoder, &flow->function, &flow->data, &flow->cases);
	flow->cases_listed = true;
	vector_for_each(jump_case, &flow->cases) {
		if (jump_case->jump != jump)
			continue;
		follow(search, jump_case->target, holders);
		known = true;
	}
	return known;
}

static bool step_jump(struct search *search, const cs_insn *instruction, unsigned int holders)
{
	const cs_x86_op *target = &instruction->detail->x86.operands[0];
	const struct code *code = &search->flow->code;

	if (instruction->id != X86_INS_JMP && !step_plain(search, instruction, holders))
		return false;
	if (target->type == X86_OP_IMM && target->imm - code->address < code->size) {
		follow(search, target->imm, holders);
		return true;
	}

	bool is_tail_call = target->type == X86_OP_IMM ||
			    (operand_registers(search->flow, target) & holders) ||
			    (target->type == X86_OP_MEM && target->mem.base == X86_REG_RIP);

	if (is_tail_call)
		return step_transfer(search, target, holders);
	return step_switch(search, instruction->address, holders);
}

static bool step(struct search *search, struct path path)
{
	struct decoder *decoder = &search->flow->decoder;
	const cs_insn *instruction = decoder_decode(decoder, &search->flow->code, path.address);

	if (!instruction)
		return false;
	switch (instruction->id) {
	case X86_INS_UD2:
	case X86_INS_INT3:
	case X86_INS_HLT:
		return true;
	case X86_INS_RET:
		return !(path.holders & RESULTS);
	case X86_INS_SYSCALL:
		return !(path.holders & CALLER_SAVED) &&
		       step_plain(search, instruction, path.holders);
	case X86_INS_CALL:
		return step_call(search, instruction, path.holders);
	default:
		break;
	}
	if (is_jump(decoder, instruction) ||
	    cs_insn_group(decoder->handle, instruction, CS_GRP_BRANCH_RELATIVE))
		return step_jump(search, instruction, path.holders);
	return step_plain(search, instruction, path.holders);
}

bool code_flow_only_calls_loaded(struct code_flow *flow, uint64_t start, uint64_t end)
{
	if (!sweep_to(flow, start) || flow->swept_start != start || flow->swept_end != end)
		return false;

	const cs_insn *load = decoder_decode(&flow->decoder, &flow->code, start);
	struct search search = {.flow = flow};
	bool contained = true;

	if (!load)
		return false;
	follow(&search, end, operand_registers(flow, &load->detail->x86.operands[0]));
	for (size_t steps = 0; contained && search.pending.count; steps++) {
		struct path path = search.pending.items[--search.pending.count];

		contained = steps < MAX_STEPS && step(&search, path);
	}
	vector_deinit(&search.pending);
	map_deinit(&search.seen);
	return contained && search.called;
}

#else

struct code_flow *code_flow_create(struct data_reader data)
{
	(void)data;
	return NULL;
}

void code_flow_destroy(struct code_flow *flow)
{
	(void)flow;
}

void code_flow_set_function(struct code_flow *flow, const struct code *code, uint64_t start,
			    uint64_t end)
{
	(void)flow, (void)code, (void)start, (void)end;
}

bool code_flow_may_be_instruction(struct code_flow *flow, uint64_t start, uint64_t end)
{
	(void)flow, (void)start, (void)end;
	return true;
}

bool code_flow_only_calls_loaded(struct code_flow *flow, uint64_t start, uint64_t end)
{
	(void)flow, (void)start, (void)end;
	return false;
}

#endif
