/*
 * Hooks a file's calls into libraries. Its GOT stays as it is, so lazy binding and the addresses of
 * functions do too. The instructions that call through it are pointed at a second table instead,
 * which holds stubs.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct module;

/* Does nothing if they are hooked already. */
void hook_library_calls(struct module *module);
/* Turns the hook of the stub at this address off or on. The caller has the code editor. */
void switch_library_call(uintptr_t site, bool is_on);

/* The GOT entry that the stub at this address goes on through. */
uintptr_t got_entry_of_stub(uintptr_t address);
