#include "utils/pt/playback.h"

#include "utils/base/escape.h"

#define MANY_BUFFERS 16

struct playback {
	const struct pt_request *request;
	const struct playback_visitor *visitor;
	struct call_builder *builder;
	struct filter *filter;
	struct stream_filter **streams; /* by thread */
	VECTOR(const struct code_function *) functions;
	string_vector names; /* the filter borrows them */
	uint64_t last_time;  /* after which nothing is wanted */
	bool passes_all;
	bool is_stopped;
};

struct error *playback_open(struct pt_decoder *decoder, const struct pt_request *request)
{
	vector_for_each(rule, &request->filter->texts)
		if (rule->option == RULE_TIME || rule->option == RULE_CALLER)
			return error_create(
				ERROR_USAGE,
				"%s does not go with %s; choose calls with -F, -N, -D or -r",
				rule->option == RULE_TIME ? "-t" : "-C", request->user);
	return pt_decoder_init_from_trace(decoder, request->reader, request->user);
}

char *playback_name(const struct pt_request *request, const char *symbol)
{
	AUTO_FREE char *name = demangle(symbol, request->demangle);
	struct text safe = {0};

	text_escape_string(&safe, name);
	return text_take(&safe);
}

static uint32_t add_function(void *context, const struct code_function *code)
{
	struct playback *playback = context;
	struct trace_function function = code_function_describe(code);
	char *name = playback_name(playback->request, code->symbol);

	vector_push(&playback->names, name);
	function.name = name;
	filter_add_function(playback->filter, &function, code->image->name);
	vector_push(&playback->functions, code);
	return playback->functions.count - 1;
}

static struct stream_filter *stream_of(struct playback *playback, uint32_t thread)
{
	if (UNLIKELY(!playback->streams[thread]))
		playback->streams[thread] = stream_filter_create(playback->filter);
	return playback->streams[thread];
}

static void take_event(struct playback *playback, const struct event *event)
{
	const struct playback_visitor *visitor = playback->visitor;
	const struct event *kept = event;
	size_t count = 1;

	if (!playback->passes_all) {
		filter_notice_switches(playback->filter, event, 1);
		count = stream_filter_run(stream_of(playback, event->thread), event, 1, &kept);
	}
	for (; count && visitor->event && !playback->is_stopped; count--, kept++) {
		if (kept->kind <= EVENT_EXIT)
			visitor->event(visitor->context, kept,
				       playback->functions.items[kept->function]);
		else if (kept->kind == EVENT_MARK)
			visitor->event(visitor->context, kept, NULL);
	}
}

static void take_events(void *context, const struct event *events, size_t count)
{
	for (size_t i = 0; i < count; i++)
		take_event(context, &events[i]);
}

static bool is_wanted(struct playback *playback, const struct step *step)
{
	return playback->passes_all ||
	       (step->thread != NO_ID &&
		stream_filter_shows(stream_of(playback, step->thread), step->thread, step->time));
}

static void observe(void *context, const struct sighting *seen)
{
	struct playback *playback = context;
	const struct playback_visitor *visitor = playback->visitor;

	if (!playback->is_stopped && is_wanted(playback, seen->step))
		playback->is_stopped = !visitor->step(visitor->context, seen);
}

static bool take_steps(void *context, const struct step_batch *batch)
{
	struct playback *playback = context;

	if (batch->steps->time > playback->last_time)
		return false;
	call_builder_take(playback->builder, batch);
	return !playback->is_stopped;
}

static struct error *play(struct playback *playback, struct flow *flow)
{
	const struct recording *recording = flow->walk.recording;
	uint64_t first_time;

	for (uint32_t i = 0; i < recording->threads.count; i++) {
		struct trace_thread thread = recording_describe_thread(recording, i);

		filter_add_thread(playback->filter, &thread);
	}
	playback->passes_all = filter_passes_all(playback->filter);
	flow->in_time_order |= filter_has_switches(playback->filter);
	flow->walk.in_small_portions =
		flow->in_time_order && recording->buffers.count > MANY_BUFFERS;
	if (flow->in_time_order)
		filter_window(playback->filter, &first_time, &playback->last_time);

	struct error *error = flow_decode(flow, take_steps, playback);

	for (uint32_t i = 0; i < recording->threads.count; i++) {
		call_builder_finish(playback->builder, i);
		stream_filter_destroy(playback->streams[i]);
	}
	return error;
}

struct error *playback_run(struct pt_decoder *decoder, const struct pt_request *request,
			   const struct playback_visitor *visitor)
{
	struct playback playback = {
		.request = request, .visitor = visitor, .last_time = UINT64_MAX};
	struct call_listener listener = {
		.context = &playback,
		.identify = add_function,
		.take = take_events,
		.observe = observe,
	};
	struct filter_rules *rules;

	TRY(filter_rules_create(request->filter, &rules));
	playback.filter = filter_create(rules, request->reader->trace->start_time);
	playback.builder = call_builder_create(&decoder->flow.walk, &listener);
	playback.streams = xcalloc(decoder->recording.threads.count + 1, sizeof(*playback.streams));

	struct error *error = play(&playback, &decoder->flow);

	call_builder_destroy(playback.builder);
	filter_destroy(playback.filter);
	filter_rules_destroy(rules);
	string_vector_deinit(&playback.names);
	vector_deinit(&playback.functions);
	free(playback.streams);
	return error;
}
