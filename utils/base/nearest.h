/* Finds the names that somebody who mistyped one may have meant. */
#pragma once

#include <stdbool.h>

#include "utils/base/text.h"

#define NEAREST_LIMIT 3

struct nearest {
	const char *typed; /* borrowed */
	size_t count;
	struct {
		char *name;
		size_t distance;
	} best[NEAREST_LIMIT]; /* the nearest first */
};

void nearest_init(struct nearest *nearest, const char *typed);
void nearest_deinit(struct nearest *nearest);
#define AUTO_NEAREST __attribute__((cleanup(nearest_deinit)))

/* Keeps a copy of the name if it is among the nearest so far. */
void nearest_offer(struct nearest *nearest, const char *name);
/* Appends `; did you mean a, b or c?`. False, and nothing appended, if no name was near. */
bool nearest_suggest(const struct nearest *nearest, const char *prefix, struct text *out);
