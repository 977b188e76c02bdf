/* What the plugin knows of its process and of each thread. */
#pragma once

#include <pthread.h>

#include "utils/pt/source/code_watch.h"
#include "utils/pt/source/emu/arena.h"
#include "utils/pt/source/emu/plugin/api.h"

#define SIGNAL_COUNT 65
#define HANDLER_HINTS 4096
#define MAX_NESTED_SIGNALS 16

/* What QEMU translated as one piece. Only its last instruction may branch. */
struct translation {
	struct plugin *plugin;
	uint64_t start;
	struct instruction last;
};

struct guest_cpu;

struct thread {
	struct plugin *plugin; /* NULL until a new thread runs its first block */
	struct guest_cpu *cpu; /* NULL if this QEMU keeps it elsewhere */
	struct thread_slot *slot;
	const struct translation *running; /* NULL in the kernel */
	unsigned int code_version;
	uint64_t arguments[2]; /* of the system call in progress */
	uint64_t new_handler;

	/* For each signal being handled, the instruction that it may have come after. */
	struct instruction interrupted[MAX_NESTED_SIGNALS];
	unsigned int signal_depth;
	bool is_resuming;
};

struct plugin {
	struct emulator_arena *arena;
	int32_t pid;
	char *program;
	atomic_uint code_version; /* goes up whenever the decoder is told of code */
	_Atomic uint64_t handlers[SIGNAL_COUNT];
	atomic_bool handler_hints[HANDLER_HINTS]; /* by address: true if one may be there */
	bool has_run;
	bool shows_registers;

	pthread_mutex_t lock; /* for the rest */
	struct classifier *classifier;
	struct code_watch watch;
	struct thread_slot spare; /* takes the `reached` of threads that have no slot */
};

struct thread *current_thread(void);
/* Gives a new thread its slot. */
void thread_begin(struct thread *thread, int32_t parent_pid, int32_t parent_tid);
bool thread_is_traced(const struct thread *thread);
struct perf_origin thread_origin(const struct plugin *plugin);

/* The program may pass any pointer, and must then see a failed call rather than QEMU crash. */
bool read_memory(const struct plugin *plugin, uint64_t address, void *out, size_t size);
/* Takes execve's arguments. Returns only if it cannot be followed. */
void follow_exec(const struct plugin *plugin, uint64_t path_address, uint64_t argv_address,
		 uint64_t environment_address);

/* Checks a pointer that may be anything. */
bool guest_cpu_is_at(const struct plugin *plugin, const struct guest_cpu *cpu, uint64_t address);
/* At the start of a handler: false if it was called like any function. */
bool guest_cpu_has_signal_frame(const struct guest_cpu *cpu);
void guest_cpu_align_signal_frame(const struct plugin *plugin, struct guest_cpu *cpu);

/* Learns the code of a block that QEMU is translating, and asks to be told when it runs. */
void watch_block(struct plugin *plugin, struct qemu_plugin_tb *block);
