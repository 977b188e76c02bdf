/*
 * The shared memory between the recorder and the traced processes (doc/design.md).
 *
 * Both sides come from one build, so the layout may change freely. The traced program can overwrite
 * any of it: the recorder checks what it reads.
 *
 * Code is named by its location: the recorder gives each file a range of numbers, one for each of
 * its addresses, that is the same in every process. It agrees with the address within a page.
 */
#pragma once

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "arch/x86_64/ticks.h"
#include "libmcount/counter_plan.h"
#include "libmcount/loadable.h"
#include "libmcount/patch_news.h"
#include "libmcount/process_ends.h"
#include "libmcount/record_word.h"

/* Holds "ID:TOKEN": the System V segment, and a number that tells it from a later one. */
#define SESSION_VARIABLE "FTR_SESSION"
/* Its value is the whole LD_PRELOAD entry that the program is meant to see, if there is one. */
#define SAVED_PRELOAD_VARIABLE "FTR_SAVED"
#define SESSION_MAGIC (UINT64_C(0x667472) << 40 | sizeof(struct session))

#define CLOCK_CPU_TICKS (-1)

#define MAX_RINGS 65536
#define LARGE_RINGS 16
#define MAX_REQUESTS 32
#define MAX_SIGNAL_NOTICES 256
#define MAX_SITES (WORD_FIELD_MASK + 1)
#define SITE_BUCKETS 32768
#define MAX_PIDS (1 << 22)

#define NO_LOCATION 0
#define LOCATION_OUTSIDE_FILES (UINT64_C(1) << 63) /* the rest is an address */

enum site_flag {
	SITE_LIBRARY = 1 << 0,    /* a library call; the location is its GOT entry... */
	SITE_POINTER = 1 << 1,    /* ...or, with this too, the function that a pointer led to */
	SITE_NO_EXIT = 1 << 2,    /* it may end without running an exit hook of its own */
	SITE_PAIRED = 1 << 3,     /* -finstrument-functions: the slot is the stack pointer */
	SITE_FRAME_GONE = 1 << 4, /* a paired exit hook that was itself a tail call */
	SITE_ARGUMENTS = 1 << 5,  /* a payload comes before its entries */
	SITE_RETVAL = 1 << 6,     /* and before its exits */
	SITE_JUMPS_AWAY = 1 << 7, /* it may end by jumping to code that is not traced */
	SITE_FLAGS = (1 << 8) - 1,
};

/* Where an entry hook finds the return address of its function. */
enum slot_rule {
	SLOT_ON_TOP,      /* the hook came first */
	SLOT_ABOVE_FRAME, /* above the saved frame pointer */
	SLOT_BELOW_R10,   /* the prologue realigned the stack, and that is only a copy */
	SLOT_BELOW_R13,
	SLOT_UNDER_STATIC_CHAIN,
};

/*
 * What a record names: a traced function or an import. The recorder makes the sites of a file with
 * its plan. The runtime adds those that only a running program shows.
 */
struct __attribute__((aligned(64))) site {
	uint64_t quick_values[2]; /* for its entry and its exit, if those hooks take PATH_QUICK */
	uint64_t location;        /* where the entry hook returns to */
	uint64_t function;        /* for paired hooks, the function that they name */
	uint32_t flags;
	uint32_t plan; /* 0 for none, or PLAN_NOT_YET */
	uint32_t next; /* in its bucket */
	uint8_t slot_rule;
};

/* In a huge file, the recorder reads the types of a function only when it is called. */
#define PLAN_NOT_YET UINT32_MAX

/* A plan is an answer from the recorder, named by its offset among the plans. 0 is none. */
struct file_plan {
	uint64_t location; /* of `start` */
	uint64_t start;    /* the file's addresses, before the load bias */
	uint64_t end;
	uint32_t patches; /* a struct patch_plan, once it has been asked for */
	bool seeks_leaks; /* it holds LeakSanitizer */
};

struct function_plan {
	uint32_t entry_size; /* of the capture programs, which follow in this order */
	uint32_t exit_size;
	bool wakes_hooks; /* -F selects it */
	uint8_t counters; /* a mask of COUNTER_BIT */
	uint8_t programs[];
};

enum request_kind {
	/* These are answered with a file plan for the file called `path`, mapped at `subject`. */
	REQUEST_FILE,
	REQUEST_PROGRAM, /* with its patches */
	REQUEST_LIBRARY,
	REQUEST_NEWS, /* has no answer; ask_recorder takes the address of a struct patch_news */
	/* These with a function plan, for the function at the location `subject`. */
	REQUEST_POINTER,
	REQUEST_PAIRED, /* of counters alone */
	REQUEST_SITE,   /* it makes the plans of the site `subject` and of those near it */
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
	struct patch_news news;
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
	bool is_pausing;       /* and has not yet written the NOTE_PAUSE */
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
	LOST_PROGRAMS, /* those that were started without the runtime */
	LOST_LIBRARY_CALLS,
	LOST_PATCHES,
	LOST_TO_SANDBOX,
	LOST_LIBRARIES,
	LOST_EARLY_CALLS,
	RUNTIME_LOSSES,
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

struct session_settings {
	uint64_t size; /* with the plans and the rings' words, which follow the struct */
	uint64_t plan_space;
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
	bool counts_only;       /* calls read no clock */
	bool patches_libraries; /* also those that were built without hooks */
	bool tells_patches;     /* see patch_news.h */
};

struct __attribute__((aligned(4096))) session {
	uint64_t magic;
	uint64_t token;
	struct session_settings settings;

	/* Robust, and held by the recorder: the kernel clears its owner if the recorder dies. */
	pthread_mutex_t recorder_lock;
	uint32_t doorbell;          /* a futex that wakes the recorder */
	uint32_t doorbell_answered; /* its value when the recorder last stopped */
	uint32_t sweeps_wanted;
	uint32_t sweeps_done; /* a futex: the value of `sweeps_wanted` when rings were last freed */

	uint32_t last_serial;
	uint32_t last_site;
	uint32_t rings_used;      /* those from here on have never been claimed */
	uint32_t rings_announced; /* how often one has become active */
	uint32_t requests_asked;
	uint32_t plans_used;
	int64_t losses[RUNTIME_LOSSES];
	struct hook_ticks hook_ticks;

	uint32_t signals_noticed;
	struct signal_notice signal_notices[MAX_SIGNAL_NOTICES];
	struct request requests[MAX_REQUESTS];
	struct ring rings[MAX_RINGS];
	uint32_t site_buckets[SITE_BUCKETS];
	struct site sites[MAX_SITES];
	/* By site: the recorder has no more use for its entries, or its exits. Stubs read these. */
	bool is_culled[MAX_SITES][2];
	struct exec_counts execs;
	uint8_t process_ends[MAX_PIDS];
};

static inline uint8_t *session_plans(struct session *session)
{
	return (uint8_t *)(session + 1);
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

	return sizeof(struct session) + settings->plan_space + words * sizeof(uint64_t);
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

/* Its parent has waited for it. */
static inline void notice_end(struct session *session, uint32_t pid, int wait_status)
{
	settle_end(&session->execs, &session->process_ends[pid % MAX_PIDS], wait_status);
}

static inline void notice_signal(struct session *session, int number, uint64_t ticks)
{
	uint32_t index = ADD(session->signals_noticed, 1) - 1;
	struct signal_notice *notice = &session->signal_notices[index % MAX_SIGNAL_NOTICES];

	notice->ticks = ticks;
	STORE(notice->number, number);
}
