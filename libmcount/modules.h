/* The loaded files that this process has asked the recorder about. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NO_SYMBOL UINT32_MAX

/*
 * The id of the symbol that starts at this address, or NO_SYMBOL. Only with `search_all` are files
 * that hold no traced code looked at too, which is slow for an address that is in none.
 */
uint32_t modules_symbol_at(uintptr_t address, bool search_all);
