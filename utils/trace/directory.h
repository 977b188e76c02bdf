/* Tells traces from other directories, and makes room for a new trace without harming them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "utils/base/error.h"

/* Opens a directory that holds a trace, or says what it is instead. */
MUST_CHECK struct error *directory_open_trace(const char *path, int *fd);

/* The caller frees it. */
char *side_file_path(const char *directory, const char *name);

uint64_t side_files_size(const char *directory);

/* TMPDIR, or /tmp if that is unset or empty. */
const char *temporary_folder(void);

/* A directory made ready for a new trace, with what it takes to undo that. */
struct claim {
	char *path;
	char *old_path;
	bool made_directory;
	bool made_old_directory;
	bool moved_trace;     /* from `path` to `old_path` */
	bool displaced_older; /* the trace at `old_path` waits there under other names */
};

/* Moves a trace at `path` to PATH.old. On failure all is as it was, and there is no claim. */
MUST_CHECK struct error *claim_init(struct claim *claim, const char *path);
void claim_deinit(struct claim *claim);

/* Deletes the trace that PATH.old held before. */
void claim_confirm(struct claim *claim);
/* Deletes the new trace's files, and puts the earlier traces back. */
void claim_undo(struct claim *claim);
