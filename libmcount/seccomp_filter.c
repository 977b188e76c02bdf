#include "libmcount/seccomp_filter.h"

#include "libmcount/strings.h"

struct machine {
	uint32_t a;
	uint32_t x;
	uint32_t memory[BPF_MEMWORDS];
};

static uint32_t load(const struct machine *machine, struct sock_filter step,
		     const struct seccomp_data *call)
{
	uint32_t word = 0;

	switch (BPF_MODE(step.code)) {
	case BPF_ABS:
		if (step.k <= sizeof(*call) - sizeof(word))
			copy_bytes(&word, (const char *)call + step.k, sizeof(word));
		return word;
	case BPF_MEM:
		return machine->memory[step.k % BPF_MEMWORDS];
	case BPF_LEN:
		return sizeof(*call);
	default:
		return step.k;
	}
}

static uint32_t calculate(unsigned int operation, uint32_t a, uint32_t operand)
{
	switch (operation) {
	case BPF_ADD:
		return a + operand;
	case BPF_SUB:
		return a - operand;
	case BPF_MUL:
		return a * operand;
	case BPF_DIV:
		return operand ? a / operand : 0;
	case BPF_OR:
		return a | operand;
	case BPF_AND:
		return a & operand;
	case BPF_XOR:
		return a ^ operand;
	case BPF_LSH:
		return a << operand % 32;
	case BPF_RSH:
		return a >> operand % 32;
	default:
		return -a;
	}
}

static uint32_t steps_to_skip(struct sock_filter step, uint32_t a, uint32_t operand)
{
	switch (BPF_OP(step.code)) {
	case BPF_JEQ:
		return a == operand ? step.jt : step.jf;
	case BPF_JGT:
		return a > operand ? step.jt : step.jf;
	case BPF_JGE:
		return a >= operand ? step.jt : step.jf;
	case BPF_JSET:
		return a & operand ? step.jt : step.jf;
	default:
		return step.k;
	}
}

uint32_t run_seccomp_filter(const struct sock_filter *filter, size_t length,
			    const struct seccomp_data *call)
{
	struct machine machine = {0};

	for (size_t i = 0; i < length; i++) {
		struct sock_filter step = filter[i];
		uint32_t operand = BPF_SRC(step.code) == BPF_X ? machine.x : step.k;

		switch (BPF_CLASS(step.code)) {
		case BPF_LD:
			machine.a = load(&machine, step, call);
			break;
		case BPF_LDX:
			machine.x = load(&machine, step, call);
			break;
		case BPF_ST:
			machine.memory[step.k % BPF_MEMWORDS] = machine.a;
			break;
		case BPF_STX:
			machine.memory[step.k % BPF_MEMWORDS] = machine.x;
			break;
		case BPF_ALU:
			machine.a = calculate(BPF_OP(step.code), machine.a, operand);
			break;
		case BPF_JMP:
			i += steps_to_skip(step, machine.a, operand);
			break;
		case BPF_RET:
			return (BPF_RVAL(step.code) == BPF_A ? machine.a : step.k) &
			       SECCOMP_RET_ACTION_FULL;
		default:
			if (BPF_MISCOP(step.code) == BPF_TAX)
				machine.x = machine.a;
			else
				machine.a = machine.x;
		}
	}
	return SECCOMP_RET_KILL_PROCESS;
}
