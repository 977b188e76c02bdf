/* The filtered events of one span. */
#pragma once

#include "utils/reader/pass.h"

/* The pass must outlive it. reader.h has the functions that use and destroy it. */
struct cursor *cursor_open(struct pass *pass, const struct span *span);
/* After cursor_next has returned false: false if a live recorder may add more. */
bool cursor_has_ended(const struct cursor *cursor);
