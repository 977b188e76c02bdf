/* What the recorder learns of programs that begin and processes that end. Part of shared.h. */
#pragma once

#include <stdint.h>
#include <sys/wait.h>

struct exec_counts {
	uint32_t begun; /* with the runtime in their environment */
	uint32_t failed;
	uint32_t followed;
	/* Processes that exited without the runtime's knowing, as after an exec that it missed. */
	int32_t unseen_exits;
};

/* The latest news of a pid. */
enum process_end {
	END_UNKNOWN,
	END_BY_EXEC, /* until the new program finds the session */
	END_BY_EXIT,
	END_CONFIRMED, /* an exit, which the parent has waited for */
	END_BY_SIGNAL,
};

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static inline void settle_end(struct exec_counts *execs, uint8_t *end, int wait_status)
{
	if (WIFSIGNALED(wait_status))
		__atomic_store_n(end, END_BY_SIGNAL, __ATOMIC_RELEASE);
	else if (WIFEXITED(wait_status) &&
		 __atomic_exchange_n(end, END_CONFIRMED, __ATOMIC_SEQ_CST) != END_BY_EXIT)
		__atomic_add_fetch(&execs->unseen_exits, 1, __ATOMIC_SEQ_CST);
}
