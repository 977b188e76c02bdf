#include "utils/record/snapshots.h"

#include <sys/stat.h>

#include "utils/base/thread.h"

struct snapshot_job {
	struct snapshot *snapshot;
	struct trace_status status;
	char *directory;
	char *reason;
	struct error *error;
	pthread_t thread;
	bool has_thread;
	bool is_done;
};

/* A snapshot of a rare event must not replace another, not even one of an earlier run. */
static char *unused_directory(struct snapshots *snapshots)
{
	int length = (int)strlen(snapshots->directory);

	while (length > 1 && snapshots->directory[length - 1] == '/')
		length--;
	for (;;) {
		char *path = xasprintf("%.*s.%u", length, snapshots->directory,
				       ++snapshots->last_number);

		if (lstat(path, &(struct stat){0}) != 0)
			return path;
		free(path);
	}
}

static void *write_job(void *context)
{
	struct snapshot_job *job = context;

	job->error = snapshot_write(job->snapshot, job->directory, &job->status);
	snapshot_destroy(job->snapshot);
	__atomic_store_n(&job->is_done, true, __ATOMIC_RELEASE);
	return NULL;
}

void snapshots_take(struct snapshots *snapshots, struct trace_writer *writer,
		    const struct trace_status *status, const char *reason)
{
	struct snapshot_job *job = xcalloc(1, sizeof(*job));

	job->snapshot = trace_writer_snapshot(writer);
	job->status = *status;
	job->directory = unused_directory(snapshots);
	job->reason = xstrdup(reason);
	snapshot_add_fact(job->snapshot, &(struct trace_fact){"process", "snapshot", reason});
	snapshot_add_fact(job->snapshot,
			  &(struct trace_fact){"process", "exit status", "not yet known"});
	job->has_thread = start_helper_thread(&job->thread, write_job, job);
	if (!job->has_thread)
		write_job(job);
	snapshots->job = job;
}

void snapshots_await(struct snapshots *snapshots)
{
	AUTO_FREE struct snapshot_job *job = TAKE(snapshots->job);

	if (!job)
		return;
	if (job->has_thread)
		pthread_join(job->thread, NULL);

	AUTO_FREE char *sentence =
		job->error ? xasprintf("a snapshot failed: %s", job->error->message)
			   : xasprintf("wrote a snapshot to %s: %s", job->directory, job->reason);

	snapshots->notice(sentence);
	snapshots->has_failed |= job->error != NULL;
	error_destroy(job->error);
	free(job->directory);
	free(job->reason);
}

bool snapshots_are_idle(struct snapshots *snapshots)
{
	if (snapshots->job && __atomic_load_n(&snapshots->job->is_done, __ATOMIC_ACQUIRE))
		snapshots_await(snapshots);
	return !snapshots->job;
}
