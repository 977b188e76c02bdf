#include "libmcount/system.h"

#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#define LONGEST_WAIT_NS 20000000

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
/* In a mask, this bit means nothing to the kernel. */
#define WAS_STEPPING SIGNAL_BIT(SIGKILL)

/* A program with no handler for the steps is being stepped by a debugger, and they are its own. */
static bool steps_itself(void)
{
	struct {
		uintptr_t handler;
		uint64_t others[3];
	} action = {0};

	if (!is_stepping())
		return false;
	SYSCALL(rt_sigaction, SIGTRAP, NULL, &action, sizeof(uint64_t));
	return action.handler > (uintptr_t)SIG_IGN;
}

uint64_t block_signals(void)
{
	/* Blocked, these would kill a program that handles them. Steps are turned off instead. */
	uint64_t wanted = ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGSYS) |
			    SIGNAL_BIT(SIGTRAP));
	bool was_stepping = steps_itself();
	uint64_t old = 0;

	if (was_stepping)
		toggle_stepping();
	SYSCALL(rt_sigprocmask, SIG_BLOCK, &wanted, &old, sizeof(old));
	return was_stepping ? old | WAS_STEPPING : old;
}

void restore_signals(const uint64_t *mask)
{
	SYSCALL(rt_sigprocmask, SIG_SETMASK, mask, NULL, sizeof(*mask));
	if (*mask & WAS_STEPPING)
		toggle_stepping();
}

void futex_wait(uint32_t *word, uint32_t value)
{
	struct timespec limit = {.tv_nsec = LONGEST_WAIT_NS};

	SYSCALL(futex, word, FUTEX_WAIT, value, &limit);
}

void futex_wake(uint32_t *word)
{
	SYSCALL(futex, word, FUTEX_WAKE, INT_MAX);
}

void *map_memory(size_t size)
{
	long address = SYSCALL(mmap, NULL, size, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return syscall_failed(address) ? NULL : (void *)address;
}

void unmap_memory(void *memory, size_t size)
{
	SYSCALL(munmap, memory, size);
}
