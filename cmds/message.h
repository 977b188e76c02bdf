/* Lines for the user, on stderr. */
#pragma once

#include "utils/base/error.h"

#define EXIT_USAGE 2

/* Prints `ftr: ...`. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
/* Prints `ftr: warning: ...`. */
void say_warning(const char *format, ...) PRINTF_LIKE(1, 2);
/* Prints and destroys the error, and returns the exit status for it: 0 for NULL. */
int exit_status_of(struct error *error);
