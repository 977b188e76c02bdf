/*
 * Keeps the runtime in a program that is started with an environment of its parent's own making.
 * What has to be added is taken out again in the child, which so sees what its parent meant.
 * Where the runtime cannot start, it is taken out instead: the loader would complain on stderr.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* False in a chroot, for a user who may not read the runtime, or in a deadly sandbox. */
bool can_start_runtime(void);

/* The room that environment_adapt needs: 0 if nothing is to be changed. */
size_t environment_room(char *const *environment);
/* Builds the new environment in `room`, which is aligned for pointers. */
char **environment_adapt(char *const *environment, void *room);

void environment_hide_additions(void);
