#include "utils/pt/source/step/emulate.h"

#include <sys/ptrace.h>
#include <sys/uio.h>

#define SHADOW_STACK_REGISTERS 0x204

struct __attribute__((packed)) branch_through_pointer {
	uint8_t opcode; /* ff */
	uint8_t form;
	int32_t distance;
};

static bool has_shadow_stack(int32_t tid)
{
	uint64_t pointer;
	struct iovec place = {&pointer, sizeof(pointer)};

	return ptrace(PTRACE_GETREGSET, tid, SHADOW_STACK_REGISTERS, &place) == 0;
}

/* 0 if it cannot be read. */
static uint64_t read_pointer(const struct breakpoints *breakpoints, uint64_t address)
{
	uint64_t pointer = 0;
	size_t size = breakpoints_read(breakpoints, address, (uint8_t *)&pointer, sizeof(pointer));

	return size == sizeof(pointer) ? pointer : 0;
}

/* 0 if it takes flags or a register to tell. */
static uint64_t target_of(const struct breakpoints *breakpoints, const struct instruction *branch,
			  uint64_t stack_pointer)
{
	struct branch_through_pointer code = {0};

	if (branch->kind == BRANCH_RETURN)
		return branch->size == 1 ? read_pointer(breakpoints, stack_pointer) : 0;
	if (branch->kind != BRANCH_JUMP && branch->kind != BRANCH_CALL)
		return 0;
	if (branch->is_direct)
		return branch->target;
	breakpoints_read(breakpoints, branch->address, (uint8_t *)&code, sizeof(code));

	bool is_relative_to_code = code.opcode == 0xff && (code.form & 0xc7) == 0x05;

	return is_relative_to_code
		       ? read_pointer(breakpoints, instruction_end(branch) + code.distance)
		       : 0;
}

bool emulate_branch(int32_t tid, const struct breakpoints *breakpoints,
		    const struct instruction *branch, struct user_regs_struct *registers)
{
	uint64_t target = target_of(breakpoints, branch, registers->rsp);
	uint64_t return_address = instruction_end(branch);
	struct iovec from = {&return_address, sizeof(return_address)};
	struct iovec to = {(void *)(uintptr_t)(registers->rsp - from.iov_len), from.iov_len};

	if (!target || target == branch->address || has_shadow_stack(tid))
		return false;
	if (branch->kind == BRANCH_CALL && process_vm_writev(tid, &from, 1, &to, 1, 0) < 0)
		return false;
	if (branch->kind == BRANCH_CALL)
		registers->rsp -= sizeof(return_address);
	if (branch->kind == BRANCH_RETURN)
		registers->rsp += sizeof(return_address);
	registers->rip = target;
	return true;
}
