/* This process's link to the recorder. */
#pragma once

#include "libmcount/shared.h"
#include "libmcount/system.h"

/* NULL outside a recording. */
extern INTERNAL struct session *session;
extern INTERNAL struct site *sites; /* the session's */
extern INTERNAL struct session_settings settings;
/* `SESSION_VARIABLE=...`, for the programs that this one starts. */
extern INTERNAL char session_assignment[];

struct process {
	uint32_t image;
	uint32_t early_calls; /* before is_relocated */
	bool has_foreign_pids;
};

extern INTERNAL struct process process;
/* The process looks for leaks, so the hooks must leave no copies of pointers on the stack. */
extern INTERNAL bool scrubs_stack;

/*
 * The loader runs the ifunc resolvers of other libraries first. Until then the runtime has no
 * thread-local storage and no pointer that works.
 */
bool is_relocated(void);
/* False if there is nothing to record into, or no longer. It attaches on first use. */
bool is_recording(void);
/* The serial number of this address space. A fork gives the child a new one. */
uint64_t current_generation(void);
/* For a child whose kernel does not wipe the generation by itself. */
void forget_generation(void);

/* Whether a new program could attach, with the user and the namespaces that this one has now. */
bool is_session_in_reach(void);

uint32_t new_serial(void);
uint64_t read_clock(void);
void count_loss(enum runtime_loss loss);
void wake_recorder(void);

/* Waits briefly for the recorder to change the word. False if the recorder is gone. */
bool await_recorder(uint32_t *word, uint32_t old_value);
