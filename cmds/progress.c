#include "cmds/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "cmds/terminal.h"
#include "utils/base/monotonic.h"

#define FIRST_DELAY NS_PER_S
#define REDRAW_DELAY (100 * NS_PER_MS)
#define ERASE_LINE "\033[K"

void progress_init(struct progress *progress, const char *activity)
{
	*progress = (struct progress){
		.activity = activity,
		.next_draw = monotonic_ns() + FIRST_DELAY,
		.is_enabled = is_capable_terminal(STDERR_FILENO),
	};
}

static bool is_in_background(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return foreground > 0 && foreground != getpgrp();
}

bool progress_update(void *context, double done)
{
	struct progress *progress = context;

	if (!progress->is_enabled || monotonic_ns() < progress->next_draw)
		return true;
	progress->next_draw = monotonic_ns() + REDRAW_DELAY;
	if (is_in_background())
		return true;
	/* The cursor is left at the start, so that a message overwrites the line. */
	dprintf(STDERR_FILENO, "ftr: %s %d%%" ERASE_LINE "\r", progress->activity,
		(int)(done * 100));
	progress->is_drawn = true;
	return true;
}

void progress_stop(struct progress *progress)
{
	if (progress->is_drawn)
		dprintf(STDERR_FILENO, ERASE_LINE);
	progress->is_drawn = false;
	progress->is_enabled = false;
}
