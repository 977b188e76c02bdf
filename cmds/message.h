/* Lines for the user, on stderr. */
#pragma once

#include "utils/base/error.h"
#include "utils/base/vector.h"

#define EXIT_USAGE 2

/* Prints `ftr: ...`. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
/* Prints `ftr: warning: ...`. */
void say_warning(const char *format, ...) PRINTF_LIKE(1, 2);
/* Prints each sentence as a warning, and leaves the vector empty. */
void say_warnings(string_vector *sentences);
/* Makes the stream `stderr` append to the file. Errors that end ftr go to descriptor 2 as well. */
MUST_CHECK struct error *say_to_file(const char *path);
/* Prints and destroys the error, and returns the exit status for it: 0 for NULL. */
int exit_status_of(struct error *error);
