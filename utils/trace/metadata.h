/* What a trace says beside its events. Strings are never NULL in what the reader gives. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "utils/trace/event.h"

struct trace_module {
	const char *path;
	const char *build_id; /* hexadecimal, or empty */
	uint64_t load_bias;   /* of its first load; only for showing addresses */
	const char *name;     /* set by the reader: the path's last part */
};

/* What a call stands for. The values are stored in traces. */
enum function_origin {
	ORIGIN_PROGRAM,
	ORIGIN_KERNEL,     /* a system call or a kernel function */
	ORIGIN_BLOCKED,    /* time off the CPU, waiting for something */
	ORIGIN_PREEMPTED,  /* time off the CPU, though ready to run */
	ORIGIN_TRACEPOINT, /* an instant, whose entry has text for a payload */
};

#define KERNEL_MODULE "[kernel]"
#define SCHEDULER_MODULE "[event]"

static inline bool is_off_cpu(enum function_origin origin)
{
	return origin == ORIGIN_BLOCKED || origin == ORIGIN_PREEMPTED;
}

struct trace_function {
	const char *symbol; /* as in the symbol table */
	uint32_t module;    /* for a library call, the library */
	uint64_t offset;    /* address in the module's file */
	uint32_t size;
	bool is_library_call;
	bool is_outside; /* it stands for the calls that are outside all of the program's */
	enum function_origin origin;
	const char *file; /* where it is defined, or empty */
	uint32_t line;
	const uint8_t *signature; /* how to read its payloads: see utils/values */
	size_t signature_size;

	/* Set by the reader. */
	const char *name; /* demangled as asked, valid UTF-8, with control bytes escaped */
	uint32_t name_length;
	uint32_t name_id; /* index in the trace's names: views merge functions of one name */
	bool is_culled;   /* one of this name has a NOTE_CULLED */
};

/* One thread in one program: after exec, the same tid is a new thread. */
struct trace_thread {
	int32_t pid;
	int32_t tid;
	int32_t parent_pid;
	uint32_t program; /* the executable's module, or NO_ID */
	const char *name; /* the reader escapes it like a function's */
	uint64_t start_time;
	uint64_t end_time; /* when it was last known to be alive */
};

/* The values are stored in traces. The reader passes on kinds that it does not know. */
enum note_kind {
	NOTE_CULLED, /* its calls after `time` were not recorded; `value` is their mean duration
			before */
};

/* What follows the name of a function whose figures cover only a part of the run. */
static inline const char *partial_mark(const struct trace_function *function)
{
	return function && function->is_culled ? " [partial]" : "";
}

/* Something that happened to a function. */
struct trace_note {
	uint32_t function;
	uint32_t kind;
	uint64_t time;
	uint64_t value; /* its meaning depends on the kind */
};

/* Calls that were counted and have no events. */
struct trace_edge {
	uint32_t caller; /* NO_ID for outermost calls */
	uint32_t callee;
	uint64_t count;
};

/* The values are stored in traces: add new kinds at the end. */
enum loss_kind {
	LOSS_CALLS,         /* calls that the runtime could not record */
	LOSS_THREADS,       /* threads that got no buffer */
	LOSS_PROGRAMS,      /* programs started by exec that could not be followed */
	LOSS_LEFT_RUNNING,  /* processes still running when the recording was stopped */
	LOSS_RETURNS,       /* calls whose return could not be hooked */
	LOSS_LIBRARY_CALLS, /* programs whose library calls could not be hooked */
	LOSS_BAD_RECORDS,   /* records that the program overwrote in shared memory */
	LOSS_UNWRITTEN,     /* events that did not reach the disk */
	LOSS_DAMAGED_BYTES, /* found by the reader: bytes that are cut off or fail their checksum */
	LOSS_MISSING_EVENTS, /* found by the reader: events that were in those bytes */
	LOSS_OTHER,          /* what a newer ftr counted under a kind that is unknown here */
	LOSS_PT_GAPS,        /* places where a PT trace cannot be followed */
	LOSS_SWITCHES,       /* context switches that the kernel had no room for */
	LOSS_KERNEL_EVENTS,  /* the same, for kernel calls and tracepoints */
	LOSS_OVER_LIMIT,     /* events that came after --max-size was reached */
	LOSS_PATCHES,        /* places in the code that could not be patched */
	LOSS_READINGS,       /* changes of counters that could not be measured */
	LOSS_SANDBOXED,      /* times that a program forbade itself what recording needs */
	LOSS_LIBRARIES,      /* libraries that ran before they could be patched */
	LOSS_EARLY_CALLS,    /* calls that came before the loader had set the runtime up */
	LOSS_KINDS,
};

/* How the recording went. */
struct trace_status {
	bool finished;       /* the recorder saw it to the end */
	int32_t wait_status; /* the program's, as from waitpid */
	uint64_t losses[LOSS_KINDS];
	uint64_t waits; /* ftr's pauses, in all threads */
	uint64_t wait_time;
};

#define FACT_CLOCK "clock source"
#define CLOCK_NONE "none: calls were only counted"
/* The value is "recorded", or else says why not. */
#define FACT_SCHEDULING "scheduling"
#define SCHEDULING_RECORDED "recorded"
/* Only a trace whose calls have weights has a fact with this key. */
#define FACT_INSTRUCTIONS "instructions"
/* Only one whose times are not the program's own. The value ends "the times are ...". */
#define FACT_UNREAL_TIMES "times"
/* A function that is never called, and stands for all PLT stubs where weights are shown. */
#define STUBS_SYMBOL ".plt"

/* The options that dropped calls while it was recorded, if there were any. */
#define FACT_FILTERS "filters"

/* A line of `ftr info`. Those whose section is "system" describe the machine. */
struct trace_fact {
	const char *section;
	const char *key;
	const char *value;
};
