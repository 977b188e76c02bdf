/* System calls without libc, which the program may have replaced or be in the middle of. */
#pragma once

#include <stddef.h>
#include <sys/syscall.h>

#include "arch/x86_64/runtime/cpu.h"
#include "libmcount/own_syscall.h"
#include "libmcount/sandbox.h"
#include "utils/base/macros.h"

#define EXPORTED __attribute__((visibility("default")))
/* Defined in another file of the runtime, and so reached without the GOT. */
#define INTERNAL __attribute__((visibility("hidden")))

/* A call of a new kind needs a row in sandbox_spares_new_runtime. */
#define SYSCALL(...)                                                                               \
	SYSCALL_OF_SIX(EIGHTH(__VA_ARGS__, true, 0, 0, 0, 0, 0, 0), __VA_ARGS__, 0, 0, 0, 0, 0, 0, \
		       0)
#define EIGHTH(a, b, c, d, e, f, g, h, ...) h
#define SYSCALL_OF_SIX(needs_six, name, a, b, c, d, e, f, ...)                                    \
	own_syscall(SYS_##name, needs_six, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), \
		    (long)(f))

static inline long own_syscall(long number, bool needs_six, long a, long b, long c, long d, long e,
			       long f)
{
	long mark = (long)OWN_SYSCALL_MARK(number);

	if (!needs_six)
		f = mark;
	else if (number == SYS_futex)
		f = mark | (uint32_t)f;
	else if (number == SYS_mmap)
		e = mark | (uint32_t)e;
	else if (number == SYS_process_vm_readv)
		a = mark | (uint32_t)a;
	if (UNLIKELY(__atomic_load_n(&sandbox_filter_count, __ATOMIC_ACQUIRE)))
		return sandboxed_syscall(number, a, b, c, d, e, f);
	return raw_syscall(number, a, b, c, d, e, f);
}

static inline bool syscall_failed(long result)
{
	return (unsigned long)result > -4096UL;
}

static inline uintptr_t page_start(uintptr_t address)
{
	return address & ~(PAGE_BYTES - 1);
}

static inline uintptr_t page_end(uintptr_t address)
{
	return page_start(address + PAGE_BYTES - 1);
}

/* Returns the mask to restore. */
uint64_t block_signals(void);
void restore_signals(const uint64_t *mask);

/* Blocks signals to the end of the scope, for work that a handler must not interrupt or abandon. */
#define WITHOUT_SIGNALS \
	__attribute__((cleanup(restore_signals), unused)) uint64_t old_mask_ = block_signals()

/* Waits while the word holds the value, but only briefly: the caller looks again. */
void futex_wait(uint32_t *word, uint32_t value);
void futex_wake(uint32_t *word);

/* Zeroed memory, or NULL. */
void *map_memory(size_t size);
void unmap_memory(void *memory, size_t size);
