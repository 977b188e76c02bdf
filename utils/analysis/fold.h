/*
 * Folds a run of identical calls into its first, with a count and summed times. Calls are identical
 * if their lines are, apart from the times. Memory is bounded, so a call whose folded listing has
 * more than about FOLD_WINDOW / 4 lines may be shown again in full.
 */
#pragma once

#include "utils/analysis/call_line.h"

#define FOLD_WINDOW ((size_t)1 << 17)

struct folder;

/* With `ignore_values`, calls that differ only in arguments and results are identical. */
struct folder *folder_create(line_fn *take, void *context, bool ignore_values);
void folder_destroy(struct folder *folder);

/* A line_fn whose context is the folder. A line of another stream ends every run. */
line_fn folder_add;
/* Passes on the lines that are held back. */
void folder_flush(struct folder *folder);
