/*
 * What the runtime knows of return addresses. It reads them for the recorder, which learns from
 * them who made each call, and never changes one.
 */
#pragma once

#include "libmcount/modules.h"

/* The value of the WORD_CALLER for a hook in this file. */
uint64_t caller_of(const struct module *module, uintptr_t return_address);
void forget_foreign_returns(void);

/* False only if no traced call has had this return address. */
bool may_be_return_address(uintptr_t word);

/* From now on, a HOOK_WATCHED_RETURN at this address records. */
void watch_return(uintptr_t return_address);
