/* Writes blocks to a descriptor on another core, while the next one is being filled. */
#pragma once

#include <stdbool.h>

#include "utils/base/text.h"

struct write_behind;

/* NULL if there is no thread to be had. */
struct write_behind *write_behind_create(int fd);
/* Waits for the blocks that were given. Returns the errno of the first write that failed, or 0. */
int write_behind_destroy(struct write_behind *writer);

/* Takes the first `size` bytes out of the text. False once a write has failed. */
bool write_behind_give(struct write_behind *writer, struct text *text, size_t size);
