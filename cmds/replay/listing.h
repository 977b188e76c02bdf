/* Prints call lines as the nested listing of `ftr replay`. */
#pragma once

#include "cmds/view.h"
#include "utils/analysis/line_format.h"

struct listing;

/* Prints the header. It borrows the view. */
struct listing *listing_create(const struct view *view, uint32_t fields);
void listing_destroy(struct listing *listing);

/* A line_fn whose context is the listing. */
line_fn listing_add;
/* It always joins an entry with an exit that follows it. */
line_run_fn listing_add_run;
/* Prints the calls that never ended. */
void listing_finish(struct listing *listing);
