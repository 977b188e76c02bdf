/*
 * The prototypes of common functions of the C library. Each is written much as in C, with one word
 * for each type: a set in constants.c, a scalar in prototypes.c, or one of these.
 *
 *   bytes:N    text whose length is argument N
 *   text:N     the same, unless a zero byte ends it sooner
 *   new_mode   a file mode that only counts if the flags before it create a file
 *   real       double, and float or long double if the function's name has the suffix f or l
 */
#pragma once

/* Ends with NULL. */
extern const char *const prototype_table[];
