/*
 * Gives each task its writer. A thread's is in its thread-local storage. A child of vfork, or of a
 * clone that shares memory, sees that same storage: it is a guest, and is found by its tid.
 */
#pragma once

#include "libmcount/ring.h"
#include "libmcount/system.h"

/* NULL outside a recording. Its ring is NULL if there was none to be had. */
struct writer *current_writer(void);

extern INTERNAL __thread struct writer own_writer;

/* Opens or closes the hooks' fast paths for this thread, as the runtime's state allows. */
void update_fast_path(void);

/* False on a fiber or a signal stack, and before the thread has a ring. */
bool is_on_own_stack(uintptr_t address);

bool is_guest_writer(const struct writer *writer);
/* True if no other task runs in this address space. It takes a system call. */
bool task_is_alone(void);

/* Has the recorder remember the open calls, for the child that is about to be made. */
void task_prepare_fork(void);
/* Later children inherit nothing from that. */
void task_forget_fork(void);

/* Between these two, a child may use this thread's storage. */
void task_expect_guest(void);
void task_guest_left(int tid);

/* Calls may be left without a return. */
void task_expect_jump(void);
/* The call with this slot may return where no hook is, or is no longer going to. */
void task_expect_unseen_return(const uintptr_t *slot, uintptr_t return_address);
void task_forget_unseen_return(void);
/* After either, the next entries take the slow path and ask this. */
bool task_may_have_jumped(bool is_library_call, const uintptr_t *slot);

/* Another thread's ring, or NULL. */
struct ring *ring_of_thread(pthread_t thread);
