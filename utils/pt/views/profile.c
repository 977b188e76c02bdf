#include "utils/pt/views/profile.h"

#include "utils/base/units.h"

struct sampled_thread {
	VECTOR(const struct code_function *) calls;
	uint64_t since_sample;
};

struct sampler {
	const struct pt_request *request;
	struct sample_period period;
	struct profile *profile;
	struct sampled_thread *threads;
	VECTOR(uint32_t) rows; /* by function number: its index plus one, or 0 */
	struct string_map row_by_key;
	string_vector keys;
};

struct error *sample_period_parse(const char *text, struct sample_period *period)
{
	size_t digits = strspn(text, "0123456789");
	AUTO_FREE char *number = xstrndup(text, digits);
	int64_t count = 0;

	*period = (struct sample_period){.in_instructions = !strcmp(text + digits, "i")};
	if (period->in_instructions)
		error_destroy(parse_integer(number, 1, INT64_MAX, &count));
	else if (text[digits])
		error_destroy(parse_duration(text, &period->length));
	period->length += count;
	if (period->length)
		return NULL;
	return error_create(ERROR_USAGE,
			    "--sample: '%s' is not a period; give a time such as 1us, or "
			    "instructions such as 1000i",
			    text);
}

/* Namesakes in one module share a row. */
static uint32_t find_row(struct sampler *sampler, const struct code_function *function)
{
	struct profile *profile = sampler->profile;
	AUTO_FREE char *name = playback_name(sampler->request, function->symbol);
	AUTO_FREE char *module = playback_name(sampler->request, function->image->name);
	AUTO_FREE char *key = xasprintf("%s/%s", module, name);
	const uint64_t *known = string_map_find(&sampler->row_by_key, key);

	if (known)
		return *known;
	string_map_set(&sampler->row_by_key, key, profile->rows.count);
	vector_push(&sampler->keys, TAKE(key));
	vector_push(&profile->rows,
		    ((struct profile_row){.name = TAKE(name), .module = TAKE(module)}));
	return profile->rows.count - 1;
}

static struct profile_row *row_of(struct sampler *sampler, const struct code_function *function)
{
	struct profile *profile = sampler->profile;

	vector_extend_to(&sampler->rows, (size_t)function->number + 1);
	if (!sampler->rows.items[function->number])
		sampler->rows.items[function->number] = find_row(sampler, function) + 1;
	return &profile->rows.items[sampler->rows.items[function->number] - 1];
}

/* A recursive function counts once. */
static void add_to_total(struct sampler *sampler, const struct code_function *function,
			 uint64_t count)
{
	struct profile_row *row = row_of(sampler, function);

	if (row->last_sample != sampler->profile->samples)
		row->total += count;
	row->last_sample = sampler->profile->samples;
}

static bool take_step(void *context, const struct sighting *seen)
{
	struct sampler *sampler = context;
	const struct step *step = seen->step;

	if (step->kind != STEP_RUN)
		return true;

	struct sampled_thread *thread = &sampler->threads[step->thread];

	thread->since_sample += sampler->period.in_instructions ? step->count : seen->duration;
	if (LIKELY(thread->since_sample < sampler->period.length))
		return true;

	uint64_t count = thread->since_sample / sampler->period.length;

	thread->since_sample %= sampler->period.length;
	sampler->profile->samples += count;
	row_of(sampler, seen->function)->self += count;
	add_to_total(sampler, seen->function, count);
	vector_for_each(call, &thread->calls)
		add_to_total(sampler, *call, count);
	return true;
}

static void take_event(void *context, const struct event *event,
		       const struct code_function *function)
{
	struct sampled_thread *thread = &((struct sampler *)context)->threads[event->thread];

	if (event->kind == EVENT_ENTRY)
		vector_push(&thread->calls, function);
	else if (event->kind == EVENT_EXIT)
		thread->calls.count--;
}

struct error *profile_init(struct profile *profile, const struct pt_request *request,
			   struct sample_period period)
{
	AUTO_DECODER struct pt_decoder decoder = {0};
	struct sampler sampler = {.request = request, .period = period, .profile = profile};

	*profile = (struct profile){0};
	TRY(playback_open(&decoder, request));
	if (!period.in_instructions && !decoder.recording.has_time)
		return error_create(ERROR_USAGE, "the trace has no timing packets; sample by "
						 "instructions, as in --sample 1000i");
	sampler.threads = xcalloc(decoder.recording.threads.count + 1, sizeof(*sampler.threads));

	struct error *error = playback_run(
		&decoder, request, &(struct playback_visitor){&sampler, take_step, take_event});

	for (size_t i = 0; i < decoder.recording.threads.count; i++)
		vector_deinit(&sampler.threads[i].calls);
	vector_deinit(&sampler.rows);
	string_map_deinit(&sampler.row_by_key);
	string_vector_deinit(&sampler.keys);
	free(sampler.threads);
	return error;
}

void profile_deinit(struct profile *profile)
{
	vector_for_each(row, &profile->rows) {
		free(row->name);
		free(row->module);
	}
	vector_deinit(&profile->rows);
}
