/*
 * The runtime travels in two more entries of a new program's environment: the session, and either
 * LD_PRELOAD or a copy of the one that was there. It takes both out again when it starts, so every
 * program sees what its parent meant.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether it names another recording, as when ftr itself is traced. */
bool environment_has_other_session(char *const *environment);

/* The room that environment_copy needs. */
size_t environment_room(char *const *environment);
/* Builds the new environment in `room`, which is aligned for pointers. */
char **environment_copy(char *const *environment, bool with_runtime, void *room);

/* From here on, programs are followed by the replacements for libc's exec functions. */
void environment_hide_additions(void);
