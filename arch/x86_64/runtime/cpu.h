/* The few instructions that the runtime needs and C does not have. */
#pragma once

#include <linux/audit.h>
#include <stdbool.h>
#include <stdint.h>

#define PAGE_BYTES ((uintptr_t)4096)
/* As seccomp names it. */
#define SYSCALL_ARCHITECTURE AUDIT_ARCH_X86_64

/* Leaves errno alone: failure is a negated error number. */
static inline long raw_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d;
	register long r8 __asm__("r8") = e;
	register long r9 __asm__("r9") = f;

	/* The last may hold a mark, which the program's next system call must not inherit. */
	__asm__ volatile("syscall; xor %k1, %k1"
			 : "+a"(number), "+&r"(r9)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8)
			 : "rcx", "r11", "memory");
	return number;
}

/* Atomic towards this thread's signal handlers only, and so much cheaper than a locked one. */
static inline bool replace_in_thread(uint64_t *place, uint64_t old, uint64_t value)
{
	uint64_t *target = place;
	bool replaced;

	__asm__ volatile("cmpxchg %3, %1"
			 : "=@ccz"(replaced), "+m"(*target), "+a"(old)
			 : "r"(value)
			 : "memory");
	return replaced;
}

/* In glibc this is also the thread's pthread_t. */
static inline uintptr_t thread_pointer(void)
{
	uintptr_t pointer;

	__asm__("mov %%fs:0, %0" : "=r"(pointer));
	return pointer;
}

/* True if each instruction raises SIGTRAP. A debugger's steps look the same. */
bool is_stepping(void);
void toggle_stepping(void);

/* With a shadow stack, a replaced return address kills the program. */
static inline bool has_shadow_stack(void)
{
	uint64_t pointer = 0;

	__asm__ volatile("rdsspq %0" : "+r"(pointer));
	return pointer != 0;
}
