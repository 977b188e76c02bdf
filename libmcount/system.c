#include "libmcount/system.h"

#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#define LONGEST_WAIT_NS 20000000

uint64_t block_signals(void)
{
	/* A blocked SIGSEGV or SIGSYS would kill a program that handles them. */
	uint64_t wanted = ~(UINT64_C(1) << (SIGSEGV - 1) | UINT64_C(1) << (SIGBUS - 1) |
			    UINT64_C(1) << (SIGSYS - 1) | UINT64_C(1) << (SIGTRAP - 1));
	uint64_t old = 0;

	SYSCALL(rt_sigprocmask, SIG_BLOCK, &wanted, &old, sizeof(old));
	return old;
}

void restore_signals(const uint64_t *mask)
{
	SYSCALL(rt_sigprocmask, SIG_SETMASK, mask, NULL, sizeof(*mask));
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
