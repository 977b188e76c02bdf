/*
 * The old values of the machine-wide settings that a recorder changes, each written down before
 * its change. The recorder holds a lock on its journal, so one without a lock is a killed run's.
 */
#pragma once

#include <stdbool.h>

#include "utils/base/error.h"

struct journal {
	char *path;
	int fd; /* -1 if it could not be made, and then nothing can be remembered */
};

void journal_open(struct journal *journal);
/* Puts the settings back, the last first, and deletes the journal. */
void journal_close(struct journal *journal);

/* For a file of the top level. */
MUST_CHECK struct error *journal_remember(struct journal *journal, const char *file);

/* False if no recorder is tracing the kernel and none was killed at it. */
bool journals_exist(void);
void journals_close_abandoned(void);
