#include "utils/pt/decode/flow.h"

#include <pthread.h>

#include "utils/base/thread.h"

#define MAX_WORKERS 16
#define JOBS_AHEAD_PER_WORKER 4

/* A segment on its way from a worker to the consumer. */
struct job {
	size_t number;
	struct walker *walker;
	step_vector steps;
	size_t next_step;
	bool has_more;
	bool is_ready;
};

struct pipeline {
	const struct flow *flow;
	segment_vector segments; /* in the order in which they are needed */
	bool merges;
	uint64_t total_size;

	pthread_mutex_t lock; /* for the next five */
	pthread_cond_t changed;
	size_t started;
	size_t received;
	bool is_stopping;
	VECTOR(struct job) ahead; /* a ring, by segment number */

	/* The consumer's own. */
	VECTOR(struct job) open;
	step_vector spare;
	struct block_cache *cache;
	uint64_t received_size;
	uint64_t instructions;
};

static bool can_start(const struct pipeline *pipeline)
{
	return pipeline->started < pipeline->segments.count &&
	       pipeline->started < pipeline->received + pipeline->ahead.count;
}

/* Takes the lock back before it returns. */
static void decode_next(struct pipeline *pipeline, struct block_cache *cache)
{
	size_t number = pipeline->started++;
	struct job *slot = &pipeline->ahead.items[number % pipeline->ahead.count];
	struct job job = {.number = number, .steps = slot->steps, .is_ready = true};

	pthread_mutex_unlock(&pipeline->lock);
	job.walker = walker_create(&pipeline->flow->walk, &pipeline->segments.items[number]);
	job.has_more = walker_next(job.walker, cache, &job.steps);
	pthread_mutex_lock(&pipeline->lock);
	*slot = job;
	pthread_cond_broadcast(&pipeline->changed);
}

static void *work(void *context)
{
	struct pipeline *pipeline = context;
	AUTO_FREE struct block_cache *cache = xcalloc(1, sizeof(*cache));

	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->is_stopping) {
		if (can_start(pipeline))
			decode_next(pipeline, cache);
		else
			pthread_cond_wait(&pipeline->changed, &pipeline->lock);
	}
	pthread_mutex_unlock(&pipeline->lock);
	return NULL;
}

/* While it waits, the consumer is a worker too. */
static void receive(struct pipeline *pipeline)
{
	struct job *slot = &pipeline->ahead.items[pipeline->received % pipeline->ahead.count];

	pthread_mutex_lock(&pipeline->lock);
	while (!slot->is_ready) {
		if (can_start(pipeline))
			decode_next(pipeline, pipeline->cache);
		else
			pthread_cond_wait(&pipeline->changed, &pipeline->lock);
	}
	vector_push(&pipeline->open, *slot);
	*slot = (struct job){.steps = pipeline->spare};
	pipeline->spare = (step_vector){0};
	pipeline->received_size += pipeline->segments.items[pipeline->received++].size;
	pthread_cond_broadcast(&pipeline->changed);
	pthread_mutex_unlock(&pipeline->lock);
}

static void job_deinit(struct job *job)
{
	walker_destroy(job->walker);
	vector_deinit(&job->steps);
}

/* Gives the job more steps if it has used its own up, or else closes it. */
static void refill(struct pipeline *pipeline, struct job *job)
{
	while (job->next_step == job->steps.count && job->has_more) {
		job->has_more = walker_next(job->walker, pipeline->cache, &job->steps);
		job->next_step = 0;
	}
	if (job->next_step < job->steps.count)
		return;

	step_vector used = job->steps;

	job->steps = pipeline->spare;
	pipeline->spare = used;
	job_deinit(job);
	pipeline->open.count--;
	memmove(job, job + 1, (pipeline->open.items + pipeline->open.count - job) * sizeof(*job));
}

static uint64_t next_time(const struct job *job)
{
	return job->steps.items[job->next_step].time;
}

/* Whether an earlier segment of the same buffer is still open. */
static bool must_wait(const struct pipeline *pipeline, const struct job *job)
{
	const struct segment *segments = pipeline->segments.items;

	for (const struct job *earlier = pipeline->open.items; earlier < job; earlier++)
		if (segments[earlier->number].buffer == segments[job->number].buffer)
			return true;
	return false;
}

/* The open job whose next step comes first. `limit` becomes the time of the runner-up. */
static struct job *earliest(const struct pipeline *pipeline, uint64_t *limit)
{
	struct job *best = NULL;

	vector_for_each(job, &pipeline->open) {
		if (best && next_time(job) < next_time(best) && !must_wait(pipeline, job)) {
			*limit = MIN(*limit, next_time(best));
			best = job;
		} else if (best) {
			*limit = MIN(*limit, MAX(next_time(job), next_time(best)));
		} else {
			best = job;
		}
	}
	return best;
}

static void count_as_time(struct pipeline *pipeline, struct step *steps, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		pipeline->instructions += steps[i].kind == STEP_STRETCH
						  ? steps[i].stretch.instructions
						  : steps[i].count;
		steps[i].time = pipeline->instructions;
	}
}

static bool deliver(struct pipeline *pipeline, struct job *job, uint64_t limit, step_batch_fn *take,
		    void *context)
{
	struct step *steps = &job->steps.items[job->next_step];
	size_t left = job->steps.count - job->next_step;
	struct step_batch batch = {
		.buffer = pipeline->segments.items[job->number].buffer,
		.thread = steps->thread,
		.steps = steps,
		.count = 1,
	};

	while (batch.count < left && steps[batch.count].thread == batch.thread &&
	       steps[batch.count].time <= limit)
		batch.count++;
	if (!pipeline->flow->walk.recording->has_time)
		count_as_time(pipeline, steps, batch.count);
	job->next_step += batch.count;

	bool goes_on = take(context, &batch);

	refill(pipeline, job);
	return goes_on;
}

static struct error *consume(struct pipeline *pipeline, step_batch_fn *take, void *context)
{
	const struct flow *flow = pipeline->flow;

	for (;;) {
		bool has_segments = pipeline->received < pipeline->segments.count;
		uint64_t coming = has_segments && pipeline->merges
					  ? pipeline->segments.items[pipeline->received].start_time
					  : UINT64_MAX;
		uint64_t limit = coming;
		struct job *job = earliest(pipeline, &limit);

		if (job && next_time(job) <= coming) {
			if (!deliver(pipeline, job, limit, take, context))
				return NULL;
			continue;
		}
		if (!has_segments)
			return NULL;
		if (flow->progress &&
		    !flow->progress(flow->progress_context,
				    (double)pipeline->received_size / (double)pipeline->total_size))
			return error_create(ERROR_CANCELLED, "decoding was cancelled");
		receive(pipeline);
		refill(pipeline, vector_last(&pipeline->open));
	}
}

static int compare_segments(const void *left, const void *right)
{
	const struct segment *a = left;
	const struct segment *b = right;

	return COMPARE(a->start_time, b->start_time)
		       ?: COMPARE(a->buffer, b->buffer)
				  ?: COMPARE(a->position + !a->size, b->position + !b->size);
}

static void list_segments(struct pipeline *pipeline)
{
	const struct recording *recording = pipeline->flow->walk.recording;
	segment_vector *segments = &pipeline->segments;

	vector_for_each(buffer, &recording->buffers)
		find_segments(recording, buffer, segments);
	pipeline->total_size = 1;
	vector_for_each(segment, segments)
		pipeline->total_size += segment->size;
	/* A thread that moves between CPUs is in several buffers. */
	pipeline->merges = recording->has_time &&
			   (pipeline->flow->in_time_order || recording->info.is_per_cpu);
	if (pipeline->merges)
		vector_sort(segments, compare_segments);
}

static size_t wanted_workers(const struct pipeline *pipeline)
{
	size_t count = MIN(usable_cores(), MIN(pipeline->segments.count, MAX_WORKERS));

	return count ? count - 1 : 0;
}

static void pipeline_deinit(struct pipeline *pipeline)
{
	vector_for_each(job, &pipeline->ahead)
		job_deinit(job);
	vector_for_each(job, &pipeline->open)
		job_deinit(job);
	vector_deinit(&pipeline->ahead);
	vector_deinit(&pipeline->open);
	vector_deinit(&pipeline->spare);
	vector_deinit(&pipeline->segments);
	free(pipeline->cache);
}

uint64_t flow_start_time(const struct flow *flow)
{
	const struct recording *recording = flow->walk.recording;
	uint64_t earliest = UINT64_MAX;

	if (!recording->has_time)
		return 0;
	vector_for_each(buffer, &recording->buffers) {
		uint64_t time = buffer_start_time(recording, buffer);

		earliest = MIN(earliest, time);
	}
	return earliest == UINT64_MAX ? 0 : earliest;
}

struct error *flow_decode(const struct flow *flow, step_batch_fn *take, void *context)
{
	struct pipeline pipeline = {
		.flow = flow,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.cache = xcalloc(1, sizeof(*pipeline.cache)),
	};
	pthread_t workers[MAX_WORKERS];
	size_t worker_count = 0;

	list_segments(&pipeline);

	size_t wanted = wanted_workers(&pipeline);

	vector_extend_to(&pipeline.ahead, (wanted + 1) * JOBS_AHEAD_PER_WORKER);
	while (worker_count < wanted &&
	       start_helper_thread(&workers[worker_count], work, &pipeline))
		worker_count++;

	struct error *error = consume(&pipeline, take, context);

	pthread_mutex_lock(&pipeline.lock);
	pipeline.is_stopping = true;
	pthread_cond_broadcast(&pipeline.changed);
	pthread_mutex_unlock(&pipeline.lock);
	while (worker_count)
		pthread_join(workers[--worker_count], NULL);
	pipeline_deinit(&pipeline);
	return error;
}
