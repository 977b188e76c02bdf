/*
 * A source that watches the program from a process of its own. The program stays ftr's child, with
 * its signals and its exit status, and waits for the helper just before its exec.
 */
#pragma once

#include "utils/pt/source/source.h"

struct helper {
	int socket;
	struct source_outcome outcome;
};

/* Both run in the helper, which ends with them and so frees what they made. */
struct helper_work {
	struct error *(*attach)(void *context, pid_t program);
	/* Ends with the traced processes, or when helper_must_stop says so. */
	void (*run)(void *context, struct helper *helper);
	void *context;
};

MUST_CHECK struct error *helper_source_create(const struct helper_work *work,
					      struct pt_source **source);

/* True once ftr wants no more, or is gone. So that this is asked, a timer interrupts all waits. */
bool helper_must_stop(const struct helper *helper);
