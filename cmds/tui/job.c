#include "cmds/tui/job.h"

#include <time.h>

#include "cmds/tui/paint.h"
#include "utils/base/thread.h"
#include "utils/base/units.h"

/* Work that ends sooner shows no bar. Later, it is how often the bar is drawn and keys are read. */
#define PATIENCE (10 * NS_PER_MS)
#define BAR_WIDTH 30
#define WIDTH_OF_WORDS 27

bool job_progress(void *context, double done)
{
	struct job *job = context;

	job->done = done;
	return !job->is_stopped;
}

static void *run_job(void *context)
{
	struct job *job = context;

	job->error = job->work(job);
	job->done = 1;
	return NULL;
}

static bool ends_soon(const struct job *job)
{
	struct timespec limit;

	clock_gettime(CLOCK_REALTIME, &limit);
	limit.tv_nsec += PATIENCE;
	limit.tv_sec += limit.tv_nsec / (long)NS_PER_S;
	limit.tv_nsec %= (long)NS_PER_S;
	return pthread_timedjoin_np(job->thread, NULL, &limit) == 0;
}

void draw_progress(const struct screen *screen, const char *activity, double done)
{
	AUTO_TEXT struct text line = {0};

	text_printf(&line, " %s %3d%% [" COLOR_CYAN, activity, (int)(done * 100));
	text_bar(&line, screen->glyphs, done, MIN(BAR_WIDTH, COLS - WIDTH_OF_WORDS));
	text_puts(&line, COLOR_RESET "]  " COLOR_BOLD "q" COLOR_RESET " stop");
	paint(screen, (struct strip){LINES - 1, 0, COLS}, text_string(&line), (struct brush){0});
	refresh();
}

static bool is_told_to_stop(struct screen *screen)
{
	for (struct key key; (key = screen_poll(screen)).code != KEY_NONE;) {
		if (key.code == 'q' || key.code == KEY_ESCAPE || key.code == KEY_CLOSED) {
			screen->typed_ahead.count = 0;
			return true;
		}
		if (key.code == KEY_RESIZE)
			erase();
		else
			vector_push(&screen->typed_ahead, key);
	}
	return false;
}

static void attend(struct screen *screen, const char *activity, struct job *jobs, size_t count)
{
	bool must_stop = is_told_to_stop(screen);
	double done = 1;

	for (size_t i = 0; i < count; i++) {
		double own = jobs[i].done;

		done = MIN(done, own);
		if (must_stop)
			jobs[i].is_stopped = true;
	}
	draw_progress(screen, activity, done);
}

struct error *jobs_run(struct screen *screen, const char *activity, struct job *jobs, size_t count)
{
	struct error *error = NULL;
	size_t started = 0;

	while (started < count &&
	       start_helper_thread(&jobs[started].thread, run_job, &jobs[started]))
		started++;
	for (size_t i = started; i < count; i++)
		run_job(&jobs[i]);
	for (size_t i = 0; i < started; i++)
		while (!ends_soon(&jobs[i]))
			attend(screen, activity, jobs, count);
	for (size_t i = 0; i < count; i++)
		error = error_first(error, jobs[i].error);
	return !error && jobs->is_stopped ? error_create(ERROR_CANCELLED, "cancelled") : error;
}
