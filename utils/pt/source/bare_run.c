#include "utils/pt/source/bare_run.h"

#include <time.h>

#include "utils/base/monotonic.h"
#include "utils/base/units.h"

#define SLEEP (2 * NS_PER_MS)
#define WAITING_NOTICE_DELAY (200 * NS_PER_MS)
/* An emulated child is known only once it has run a little. */
#define BIRTH_PATIENCE (200 * NS_PER_MS)

static void tend_and_sleep(struct child *child)
{
	nanosleep(&(struct timespec){.tv_nsec = SLEEP}, NULL);
	child_take_signals(child, NULL, NULL);
	while (child_reap(child))
		continue;
	if (child_wants_stop(child, 0))
		child_stop_too(child);
}

static void await_descendants(struct child *child, struct pt_source *source, notice_fn *notice)
{
	uint64_t start = monotonic_ns();
	uint64_t last_busy = start;
	bool has_told = false;

	while (!child->is_interrupted && monotonic_ns() - last_busy < BIRTH_PATIENCE) {
		tend_and_sleep(child);
		if (source->is_busy(source))
			last_busy = monotonic_ns();
		if (has_told || last_busy - start < WAITING_NOTICE_DELAY)
			continue;
		has_told = true;
		notice(WAITING_FOR_DESCENDANTS);
	}
}

struct error *run_bare(const struct source_settings *settings, struct pt_source *source,
		       notice_fn *notice, struct record_result *result)
{
	struct launch launch = {
		.path = settings->program,
		.argv = settings->record->program,
		.assignments = &(string_vector){0},
		.without_randomization = settings->record->without_randomization,
		.launcher = &source->launcher,
	};
	uint64_t start = monotonic_ns();
	struct child child;

	child_init(&child);

	struct error *error = child_start(&child, &launch);

	if (!error) {
		while (!child.has_exited)
			tend_and_sleep(&child);
		result->elapsed = monotonic_ns() - start;
		await_descendants(&child, source, notice);
		result->status.wait_status = child.wait_status;
		result->usage = child.usage;
	}
	child_deinit(&child);
	return error;
}
