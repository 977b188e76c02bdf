/*
 * Changes the list of loaded files for two kinds of caller. ASan must not find libmcount before
 * its own library, and unwinders must find the stubs, which are in no file.
 */
#pragma once

#include <link.h>
#include <stdint.h>

typedef int file_visit_fn(struct dl_phdr_info *file, size_t size, void *context);
typedef int file_lister_fn(file_visit_fn *visit, void *context);

/* dl_iterate_phdr, or what stands in for it in a call that returns to this address. */
file_lister_fn *file_lister_for(uintptr_t caller);
