/*
 * Where in tracefs a recorder works: an instance of its own, if the kernel can do the job there.
 *
 * In older kernels function_graph runs only at the top level, and its depth is machine-wide in
 * all. A recorder borrows the top level only if it is idle, and leaves it as it was.
 */
#pragma once

#include "utils/kernel/tracefs/journal.h"
#include "utils/kernel/tracefs/mount.h"
#include "utils/kernel/tracefs/setting.h"

struct workplace {
	struct tracefs_mount mount;
	struct tracefs_instance *instance; /* NULL for the top level */
	struct journal journal;
	int instance_lock; /* each is -1 unless it is held */
	int top_lock;
};

/* Cleans up after killed recorders, and makes an instance. It always needs the deinit. */
MUST_CHECK struct error *workplace_init(struct workplace *workplace);
void workplace_deinit(struct workplace *workplace);

/* Takes the right to change the top level. */
MUST_CHECK struct error *workplace_borrow_top(struct workplace *workplace);
/* Gives up the instance for the top level, which must have been borrowed. */
void workplace_move_to_top(struct workplace *workplace);

/* These two remember what they replace at the top level. */
MUST_CHECK struct error *workplace_set(struct workplace *workplace, const char *file,
				       const char *value);
MUST_CHECK struct error *workplace_set_top(struct workplace *workplace, const char *file,
					   const char *value);
