/* Finds the sites of library functions that are called through pointers. */
#pragma once

#include "libmcount/modules.h"

/*
 * For a call from this file to an address outside it. 0 if that is no library call. `likely_import`
 * counts from 1, and tells apart those that share their code, as memcpy and memmove may.
 */
uint32_t site_of_pointer(const struct module *caller, uintptr_t target, uint32_t likely_import);
void forget_pointers(void);
