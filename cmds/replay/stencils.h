/*
 * The fast way to print a line. Most lines differ from an earlier one only in their duration and
 * their indentation, so the rest is formatted once and then copied.
 */
#pragma once

#include "utils/analysis/line_format.h"

#define INDENT_WIDTH 2

/* A piece of `letters`. */
struct stencil {
	uint32_t start; /* 0 if it has not been cut */
	uint32_t length;
};

/* All zeros has no stencils. */
struct stencils {
	struct text letters;
	VECTOR(struct stencil) calls; /* by function and line kind */
	struct stencil fields;        /* of the current thread, with no duration */
	VECTOR(struct stencil) fields_by_thread;
	bool has_duration;
};

void stencils_deinit(struct stencils *stencils);
/* Cuts the stencils for lines like this one, if its style and its events allow any. */
void stencils_learn(struct stencils *stencils, struct line_format *format,
		    const struct call_line *line);
/* Makes the next lines those of this thread. */
void stencils_set_thread(struct stencils *stencils, uint32_t thread);

/* Appends the line and its newline. False, with nothing appended, if there is no stencil for it. */
bool stencils_print(const struct stencils *stencils, const struct call_line *line, size_t margin,
		    struct text *out);
/* The same for the lines of the current thread's first events. Returns how many events it took. */
size_t stencils_print_run(const struct stencils *stencils, const struct event *events, size_t count,
			  size_t margin, struct text *out);
