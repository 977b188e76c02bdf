/*
 * Hooks a file's calls into libraries. Its GOT stays as it is, so lazy binding and the addresses of
 * functions do too. The instructions that call through it are pointed at a second table instead,
 * which holds stubs.
 */
#pragma once

#include <stdint.h>

struct module;

void hook_library_calls(const struct module *module);

/* The GOT entry that the stub at this address goes on through. */
uintptr_t got_entry_of_stub(uintptr_t address);
