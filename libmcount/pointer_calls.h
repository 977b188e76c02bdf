/* Finds the sites of library functions that are called through pointers. */
#pragma once

#include "libmcount/modules.h"

/* For a call from this file to an address outside it. 0 if that is no library call. */
uint32_t site_of_pointer(const struct module *caller, uintptr_t target);
void forget_pointers(void);
