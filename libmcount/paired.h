/* Finds the sites of the hooks of -finstrument-functions, which name their function as they run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Both are 0 if the table of sites is full. */
uint32_t paired_entry_site(uintptr_t hook_return, uintptr_t function);
uint32_t paired_exit_site(uintptr_t function, bool is_tail_call);

void forget_paired_sites(void);
