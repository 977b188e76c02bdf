/* Long work, done on other threads while the screen shows a progress bar and answers keys. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "cmds/tui/screen.h"

struct job {
	struct error *(*work)(struct job *job);
	void *context;

	_Atomic double done;
	atomic_bool is_stopped;
	pthread_t thread;
	struct error *error;
};

/* A progress_fn whose context is the job. */
bool job_progress(void *job, double done);

/* Work that keeps every core busy should show the bar before it begins. */
void draw_progress(const struct screen *screen, const char *activity, double done);

/*
 * Runs the jobs at once, and waits for them. If the user stops them, the error is ERROR_CANCELLED.
 * Other keys are kept for later.
 */
MUST_CHECK struct error *jobs_run(struct screen *screen, const char *activity, struct job *jobs,
				  size_t count);
