/* One thread under ptrace: its steps become packets. */
#pragma once

#include <signal.h>
#include <sys/user.h>

#include "utils/pt/source/code_watch.h"
#include "utils/pt/source/encoder.h"
#include "utils/pt/source/step/detour.h"
#include "utils/pt/source/step/scratch.h"

/* What all tracees share. */
struct stepping {
	const char *packets;
	struct encoder_settings settings;
	struct classifier *classifier;
	struct targets targets;
	bool has_regions; /* threads run freely outside the targets */
	bool is_ending;
	uint32_t thread_count;
	int write_failure;
	bool taken_slots[SCRATCH_SLOTS]; /* one set for all, as processes too may share memory */
};

/* One program in one process. */
struct traced_process {
	int32_t pid;
	unsigned int thread_count;
	struct breakpoints *breakpoints;
	struct code_watch watch;
	unsigned int code_version; /* goes up whenever the decoder is told of code */
};

struct stack_range {
	uint64_t low;
	uint64_t high;
};

enum pace {
	PACE_FREE,
	PACE_PASSING, /* one step, to get past a breakpoint */
	PACE_STEPPING,
};

struct tracee {
	struct stepping *stepping;
	struct traced_process *process;
	int32_t tid;
	enum pace pace;
	bool was_stepped; /* since it last ran freely, or its parent when it was made */
	struct user_regs_struct registers;

	struct instruction pending; /* what it was resumed to run; of size 0 if nothing */
	uint64_t resume_time;
	struct detour detour;
	unsigned int code_version;

	struct stack_range stack;   /* the mapping in which it last entered a region */
	struct stack_range outside; /* a stack pointer in here ends the region */
	struct stack_range signal_stack;
	struct packet_encoder encoder;
};

/* The thread has just made its exec. NULL if it cannot be given scratch memory. */
struct tracee *tracee_create_program(struct stepping *stepping, int32_t pid);
/* `event` is ptrace's for the fork or clone. */
struct tracee *tracee_create_child(const struct tracee *parent, int32_t tid, int event);
void tracee_destroy(struct tracee *tracee);

/* Its system call has got as far as a ptrace event that ends it, or its program. */
void tracee_note_last_call(struct tracee *tracee);
void tracee_save_name(struct tracee *tracee, bool is_exec);
/* Takes in a stop for a signal or a trap. Returns the signal if it is the program's, or else 0. */
int tracee_take_signal(struct tracee *tracee, int signal);
/* Gets ready for the instruction at which it stands, and for the signal that it will get. */
void tracee_prepare(struct tracee *tracee, int signal);
/* Comes first at every stop, so that nothing else sees a thread in the scratch memory. */
void tracee_end_detour(struct tracee *tracee);
/* Comes before it runs without steps. */
void tracee_stop_stepping(struct tracee *tracee);
void tracee_resume(struct tracee *tracee, int signal);

/* For the two files that make up a tracee. */
struct perf_origin tracee_origin(const struct tracee *tracee);
void tracee_save(struct tracee *tracee, struct text *records);
void tracee_look_at_libraries(struct tracee *tracee);
void tracee_begin_detour(struct tracee *tracee);
