/*
 * QEMU 7.2 starts signal handlers on a stack that is 8 bytes off, where any that uses aligned SSE
 * moves, as printf and the unwinder do, crashes. This mends it.
 *
 * Plugins are given no registers. But the code that QEMU makes keeps the address of the CPU's state
 * in rbp, and that starts with them. Nothing is believed or changed unless it looks as it must.
 */
#include <signal.h>
#include <sys/uio.h>

#include "utils/pt/source/emu/plugin/plugin.h"

#define STACK_ALIGNMENT 16
#define LARGEST_FRAME_HEAD 1024

struct guest_cpu {
	uint64_t rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi;
	uint64_t others[8];
	uint64_t rip;
};

bool guest_cpu_is_at(const struct plugin *plugin, const struct guest_cpu *cpu, uint64_t address)
{
	struct guest_cpu copy;

	return read_memory(plugin, (uintptr_t)cpu - plugin->watch.host_bias, &copy, sizeof(copy)) &&
	       copy.rip == address;
}

/* The frame starts with a return address, the context and the signal's information. */
bool guest_cpu_has_signal_frame(const struct guest_cpu *cpu)
{
	return cpu->rdi < SIGNAL_COUNT && cpu->rdx == cpu->rsp + sizeof(uint64_t) &&
	       cpu->rsi > cpu->rdx && cpu->rsi - cpu->rsp + sizeof(siginfo_t) <= LARGEST_FRAME_HEAD;
}

/* The vector registers come after those, and stay where the context points. */
void guest_cpu_align_signal_frame(const struct plugin *plugin, struct guest_cpu *cpu)
{
	const uint64_t shift = sizeof(uint64_t);
	uint8_t head[LARGEST_FRAME_HEAD];
	struct iovec from = {head, cpu->rsi - cpu->rsp + sizeof(siginfo_t)};
	struct iovec to = {(void *)(uintptr_t)(cpu->rsp - shift + plugin->watch.host_bias),
			   from.iov_len};

	if (cpu->rsp % STACK_ALIGNMENT || !read_memory(plugin, cpu->rsp, head, from.iov_len) ||
	    process_vm_writev(gettid(), &from, 1, &to, 1, 0) < 0)
		return;
	cpu->rsp -= shift;
	cpu->rsi -= shift;
	cpu->rdx -= shift;
}
