/*
 * A program may forbid itself system calls, on pain of death. The runtime keeps a copy of its
 * seccomp filters and makes no call that one of them objects to. A thread cannot tell which filters
 * it has inherited, so each counts for the whole process.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct kept_filter;

/* Whether there may be anything to object. */
extern __attribute__((visibility("hidden"))) uint32_t sandbox_filter_count;

/* Does what may soon be forbidden: attaches, and takes a ring. */
void sandbox_prepare(void);

/*
 * Go around the call that sets a SECCOMP_MODE_, as a filter may take hold of other threads before
 * that returns. `address` is whatever the program passed.
 */
struct kept_filter *sandbox_expect(unsigned long mode, uintptr_t address);
void sandbox_settle(struct kept_filter *filter, bool is_installed);

/* Fails with EPERM, in place of a call that a filter does not allow. */
long sandboxed_syscall(long number, long a, long b, long c, long d, long e, long f);

/* Filters outlive an exec, and their copies do not. False if that could kill the next runtime. */
bool sandbox_spares_new_runtime(void);

/* Without some system calls, or the clock, this process can record no more. That is counted. */
void lock_out_runtime(void);
bool is_locked_out(void);
