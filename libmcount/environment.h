/*
 * Keeps the runtime in a program that is started with an environment of its parent's own making.
 * What has to be added is taken out again in the child, which so sees what its parent meant.
 */
#pragma once

#include <stddef.h>

/* The room that environment_complete needs: 0 if nothing is missing. */
size_t environment_room(char *const *environment);
/* Builds the complete environment in `room`, which is aligned for pointers. */
char **environment_complete(char *const *environment, void *room);

void environment_hide_additions(void);
