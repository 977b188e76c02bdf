/* Hooks the library calls of the files that the loader brings in, and patches their functions. */
#pragma once

#include <stdint.h>

/*
 * Changes all files that are new. `starting` is an address in one whose constructors are about to
 * run, or 0. Not for hooks: it calls libc.
 */
void change_new_files(uintptr_t starting);
/* For the libraries that did not call __gmon_start__, or whose call went to the program's own. */
void change_missed_files(void);
