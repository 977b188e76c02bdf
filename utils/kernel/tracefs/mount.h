/* Finds tracefs, and points libtracefs at it. */
#pragma once

#include "utils/base/error.h"

struct tracefs_mount {
	char *path;
	int fd; /* of a mount that no other process sees, or -1 */
};

/* Fails, saying what is needed, unless this user may trace. It always needs the deinit. */
MUST_CHECK struct error *tracefs_mount_init(struct tracefs_mount *mount);
void tracefs_mount_deinit(struct tracefs_mount *mount);
#define AUTO_MOUNT __attribute__((cleanup(tracefs_mount_deinit)))

/* Opens a folder and takes flock's lock on it. -1 on failure. */
int tracefs_lock(const struct tracefs_mount *mount, const char *folder, int operation);
