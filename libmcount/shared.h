/*
 * The shared memory between the recorder and the traced processes (doc/design.md).
 *
 * Both sides come from one build, so the layout may change freely. The traced program can overwrite
 * any of it: the recorder checks what it reads.
 *
 * Code is named by its location: the recorder gives each file a range of numbers, one for each of
 * its addresses, that is the same in every process.
 */
#pragma once

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "arch/x86_64/ticks.h"
#include "libmcount/counter_plan.h"
#include "libmcount/record_word.h"

/* Holds "ID:TOKEN": the System V segment, and a number that tells it from a later one. */
#define SESSION_VARIABLE "FTR_SESSION"
#define SESSION_MAGIC (UINT64_C(0x667472) << 40 | sizeof(struct session))

#define CLOCK_CPU_TICKS (-1)

#define MAX_RINGS 65536
#define LARGE_RINGS 16
#define MAX_REQUESTS 32
#define MAX_SIGNAL_NOTICES 256
#define MAX_DEFINITIONS (WORD_FIELD_MASK + 1)
#define DEFINITION_BUCKETS 32768
#define MAX_PIDS (1 << 22)
#define MAX_ORDERS (2 * MAX_DEFINITIONS)
#define PLAN_SPACE (64 << 20)

#define NO_LOCATION 0
#define LOCATION_OUTSIDE_FILES (UINT64_C(1) << 63) /* the rest is an address */

enum definition_flag {
	CALL_TAIL = 1 << 0,       /* entered by a jump: it shares the slot of an open call */
	CALL_CHAINS = 1 << 1,     /* its exit is recorded even after it makes a tail call */
	CALL_ROOT = 1 << 2,       /* no call led here: the first function on a new stack */
	CALL_SIGNAL = 1 << 3,     /* a signal handler */
	CALL_LIBRARY = 1 << 4,    /* through an import; `site` is its GOT entry */
	CALL_NO_EXIT = 1 << 5,    /* its return address was left alone */
	CALL_PAIRED = 1 << 6,     /* -finstrument-functions: the slot is the stack pointer */
	CALL_FRAME_GONE = 1 << 7, /* a paired exit hook that was itself a tail call */
	CALL_ARGUMENTS = 1 << 8,  /* a payload comes before its entries */
	CALL_RETVAL = 1 << 9,     /* and before its exits */
	CALL_SITE_ONLY = 1 << 10, /* no call: it remembers the plan for its site */
	CALL_PAIR = 1 << 15, /* only counted: `site` and `caller` are the ids of two definitions */
};

/* What the records of one kind of call have in common. Equal definitions share an id. */
struct definition {
	uint64_t site;     /* where the hook returns to */
	uint64_t caller;   /* where the function returns to, or NO_LOCATION */
	uint64_t function; /* for paired hooks, the function that they name */
	uint32_t flags;
	uint32_t plan;  /* for CALL_SITE_ONLY */
	uint32_t next;  /* in its bucket */
	uint64_t count; /* if its id is too high for the counters beside a ring */
};

/* What becomes of a definition's hook. */
enum fate {
	FATE_HOOKED,
	FATE_SLEEPS, /* it may be off while no function with `wakes_hooks` is running */
	FATE_UNHOOKED,
};

/* A plan is an answer from the recorder, named by its offset in `plans`. 0 is none. */
struct file_plan {
	uint64_t location; /* of `start` */
	uint64_t start;    /* the file's addresses, before the load bias */
	uint64_t end;
	uint64_t code_start; /* of its largest executable segment */
	uint64_t code_end;
	uint64_t planned_start; /* hooks elsewhere have no function plans */
	uint64_t planned_end;
	bool has_landing_pads;
	bool may_change_code;
};

struct function_plan {
	uint32_t entry_size; /* of the capture programs, which follow in this order */
	uint32_t exit_size;
	bool keeps_return_address;
	bool wakes_hooks;
	uint8_t counters; /* a mask of COUNTER_BIT */
	uint8_t programs[];
};

/* The last four bytes of an instruction, which hold its distance from an import's GOT entry. */
struct planned_use {
	uint64_t end_address;
	uint64_t got_address;
	uint32_t import; /* below `import_count`, and the same for uses of one entry */
};

struct imports_plan {
	uint32_t import_count;
	uint32_t use_count;
	struct planned_use uses[]; /* sorted by address */
};

enum request_kind {
	REQUEST_FILE,            /* the file called `path`, which is mapped at `subject` */
	REQUEST_IMPORTS,         /* of the file with the location `subject` */
	REQUEST_FUNCTION,        /* with its hook at the location `subject` */
	REQUEST_IMPORT,          /* a function plan for the GOT entry at the location `subject` */
	REQUEST_PROGRAM_PATCHES, /* for the file with the location `subject`: see patch_plan.h */
	REQUEST_LIBRARY_PATCHES,
	REQUEST_PAIRED, /* one of counters alone, for the function at the location `subject` */
};

enum request_state {
	REQUEST_FREE,
	REQUEST_FILLING,
	REQUEST_ASKED,
	REQUEST_ANSWERED,
};

struct request {
	uint32_t state; /* a futex */
	uint32_t kind;
	int32_t tid;     /* 0 in another pid namespace */
	int32_t own_pid; /* these two tell the process then */
	uint64_t session_address;
	uint32_t plan;
	uint64_t subject;
	char path[PATH_MAX];
};

enum ring_state {
	RING_FREE,
	RING_CLAIMED, /* its owner is filling in the rest */
	RING_ACTIVE,
};

struct __attribute__((aligned(64))) ring {
	/* Set by the recorder. */
	uint64_t tail;     /* the position of the first word that is not yet read; 0 at first */
	uint32_t progress; /* a futex that changes when `tail` moves for a waiting owner */

	/* Set by its owner. */
	uint32_t state;
	uint32_t is_waiting;
	uint32_t serial;  /* all serial numbers come from one counter */
	uint32_t process; /* the serial number of its address space */
	uint32_t image;   /* the same, but kept across fork */
	uint32_t fork;    /* the NOTE_FORK that made its process, or 0 */
	uint32_t fork_ring;
	int32_t pid;
	int32_t tid;
	int32_t parent_pid;
	bool has_foreign_pids; /* it is in another pid namespace */
	uint64_t program;      /* a location in the executable */
	uint64_t stack_low;
	uint64_t stack_high;
	uint64_t start_ticks;
	uint64_t unwind_ticks; /* when pthread_exit or pthread_cancel was called for it, or 0 */
	char name[16];
};

enum runtime_loss {
	LOST_CALLS,
	LOST_THREADS,
	LOST_PROGRAMS, /* those that were started and have not yet found the session */
	LOST_RETURNS,
	LOST_LIBRARY_CALLS,
	LOST_PATCHES,
	LOST_TO_SANDBOX,
	LOST_LIBRARIES,
	LOST_EARLY_CALLS,
	RUNTIME_LOSSES,
};

enum exec_state {
	EXEC_NONE,
	EXEC_STARTED,
	EXEC_FOLLOWED,
};

/* A signal that --signal names has come. */
struct signal_notice {
	uint64_t ticks;
	uint32_t number; /* written last; the recorder clears it */
};

#define CALIBRATION_CALLS 200

/* What the hooks add to that many calls: to their own durations, and to their callers'. */
struct hook_ticks {
	uint64_t inside;
	uint64_t outside;
};

/* See rerouting.h. */
enum rerouting {
	REROUTE_NONE,
	REROUTE_BUSY,
	REROUTE_ALL,
};

struct session_settings {
	/* --count with no records: each ring is followed by as many counters. */
	bool counts_in_place;
	uint64_t size; /* with the rings' words, which follow the struct */
	uint64_t pid_namespace;
	uint64_t switch_signals;  /* bit N - 1 for signal N */
	uint64_t large_ring_size; /* in words; both are powers of two */
	uint64_t small_ring_size;
	uint32_t ring_count;
	int32_t clock; /* a clockid_t, or CLOCK_CPU_TICKS */
	struct counter_group counter_groups[COUNTER_SOURCES];
	uint8_t counters;       /* a mask of COUNTER_BIT: those that any function has */
	bool has_address_limit; /* the recording began under `ulimit -v` */
	bool plans_functions;
	bool entries_only;
	bool counts_only; /* calls read no clock */
	bool nests_library_calls;
	bool patches_program;
	bool patches_libraries;
	bool unhooks; /* the recorder may give definitions other fates */
	bool predicts_returns;
	uint8_t rerouting;
};

struct __attribute__((aligned(4096))) session {
	uint64_t magic;
	uint64_t token;
	struct session_settings settings;

	/* Robust, and held by the recorder: the kernel clears its owner if the recorder dies. */
	pthread_mutex_t recorder_lock;
	uint32_t doorbell; /* a futex that wakes the recorder */
	uint32_t sweeps_wanted;
	uint32_t sweeps_done; /* a futex: the value of `sweeps_wanted` when rings were last freed */

	uint32_t last_serial;
	uint32_t last_definition;
	uint32_t rings_used;      /* those from here on have never been claimed */
	uint32_t rings_announced; /* how often one has become active */
	uint32_t requests_asked;
	uint32_t order_count;
	int64_t losses[RUNTIME_LOSSES];
	struct hook_ticks hook_ticks;
	bool has_yielded_to_libunwind; /* by leaving return addresses alone */

	uint32_t signals_noticed;
	struct signal_notice signal_notices[MAX_SIGNAL_NOTICES];
	struct request requests[MAX_REQUESTS];
	struct ring rings[MAX_RINGS];
	uint32_t definition_buckets[DEFINITION_BUCKETS];
	struct definition definitions[MAX_DEFINITIONS];
	uint8_t fates[MAX_DEFINITIONS];
	uint32_t orders[MAX_ORDERS]; /* the definitions whose fates have changed */
	uint8_t exec_states[MAX_PIDS];
	uint8_t plans[PLAN_SPACE] __attribute__((aligned(8)));
};

static inline uint64_t bytes_for_each_word(const struct session_settings *settings)
{
	return (settings->counts_in_place ? 2 : 1) * sizeof(uint64_t);
}

static inline uint64_t ring_size(const struct session_settings *settings, uint64_t ring)
{
	return ring < LARGE_RINGS ? settings->large_ring_size : settings->small_ring_size;
}

/* Of the ring's words, in bytes from the start of the session. */
static inline uint64_t ring_offset(const struct session_settings *settings, uint64_t ring)
{
	uint64_t large = ring < LARGE_RINGS ? ring : LARGE_RINGS;
	uint64_t words =
		large * settings->large_ring_size + (ring - large) * settings->small_ring_size;

	return sizeof(struct session) + words * bytes_for_each_word(settings);
}

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define ADD(place, amount) __atomic_add_fetch(&(place), amount, __ATOMIC_SEQ_CST)
#define EXCHANGE(place, value) __atomic_exchange_n(&(place), value, __ATOMIC_SEQ_CST)
#define REPLACE(place, old, value) __sync_bool_compare_and_swap(&(place), old, value)

/* For a high-water mark that several threads may raise. */
static inline void raise_to(uint32_t *mark,
			    uint32_t value) /* NOLINT(readability-non-const-parameter) */
{
	for (uint32_t old; (old = LOAD(*mark)) < value;)
		REPLACE(*mark, old, value);
}

/*
 * Requests come in bursts and take microseconds, much less than a sleep and a wake-up. So both
 * sides first wait awake for the word to change. That is in vain if they share a core: `misses`
 * counts that, and then they only try now and then.
 */
static inline bool changes_soon(const uint32_t *word, uint32_t old_value, uint32_t *misses)
{
	enum {
		PATIENCE_TICKS = 100000,
		MISSES_ALLOWED = 4,
		RETRY_PERIOD = 32
	};

	if (++*misses > MISSES_ALLOWED && *misses % RETRY_PERIOD)
		return false;
	for (uint64_t start = cpu_ticks(); cpu_ticks() - start < PATIENCE_TICKS; cpu_relax()) {
		if (LOAD(*word) != old_value) {
			*misses = 0;
			return true;
		}
	}
	return false;
}

/* The child may have been followed already. */
static inline void notice_spawn(struct session *session, uint32_t pid)
{
	if (REPLACE(session->exec_states[pid % MAX_PIDS], EXEC_NONE, EXEC_STARTED))
		ADD(session->losses[LOST_PROGRAMS], 1);
}

static inline void notice_signal(struct session *session, int number, uint64_t ticks)
{
	uint32_t index = ADD(session->signals_noticed, 1) - 1;
	struct signal_notice *notice = &session->signal_notices[index % MAX_SIGNAL_NOTICES];

	notice->ticks = ticks;
	STORE(notice->number, number);
}
