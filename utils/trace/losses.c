/* Counts what a trace has lost, and puts it into words. */
#include <inttypes.h>

#include "utils/trace/files.h"

#define NAMES_SHOWN 3
#define PLACES_SHOWN 3

/* The caller holds the lock. */
static void publish(struct trace *trace)
{
	const struct trace_files *files = trace->files;

	trace->status.losses[LOSS_DAMAGED_BYTES] = files->damaged_bytes;
	trace->status.losses[LOSS_MISSING_EVENTS] = files->damaged_events + files->unindexed_events;
}

/* The caller holds the lock. */
static void add_damage(struct trace_files *files, struct damage damage)
{
	files->damaged_bytes += damage.size;
	if (files->damage.count) {
		struct damage *last = vector_last(&files->damage);

		if (last->file == damage.file && last->offset + last->size == damage.offset) {
			last->size += damage.size;
			return;
		}
	}
	vector_push(&files->damage, damage);
}

void losses_note_damage(struct trace *trace, enum trace_file file, uint64_t offset, uint64_t size)
{
	if (!size)
		return;
	pthread_mutex_lock(&trace->files->damage_lock);
	add_damage(trace->files, (struct damage){file, offset, size});
	publish(trace);
	pthread_mutex_unlock(&trace->files->damage_lock);
}

void trace_note_damaged_chunk(struct trace *trace, const struct trace_chunk *chunk)
{
	struct trace_files *files = trace->files;

	pthread_mutex_lock(&files->damage_lock);
	if (!map_find(&files->damaged_chunks, chunk->file_offset)) {
		map_set(&files->damaged_chunks, chunk->file_offset, 1);
		add_damage(files,
			   (struct damage){FILE_EVENTS, chunk->file_offset, chunk->file_size});
		files->damaged_events += chunk->event_count;
		publish(trace);
	}
	pthread_mutex_unlock(&files->damage_lock);
}

/* The streams and the status each say how many events were written, and either may be lost. */
static uint64_t written_events(const struct trace *trace)
{
	uint64_t count = 0;

	vector_for_each(stream, &trace->streams) {
		uint64_t indexed = trace_stream_indexed_events(stream);

		count += trace->is_live ? indexed : MAX(indexed, stream->written_events);
	}
	return MAX(count, MAX(trace->files->stored.event_count, trace->event_count));
}

void losses_recount(struct trace *trace)
{
	struct trace_files *files = trace->files;

	pthread_mutex_lock(&files->damage_lock);
	trace->status = files->stored.status;
	files->unindexed_events = written_events(trace) - trace->event_count;
	publish(trace);
	pthread_mutex_unlock(&files->damage_lock);
}

/* Each follows a number: 1, or any other. */
static const struct {
	const char *one;
	const char *many;
} wordings[LOSS_KINDS] = {
	[LOSS_CALLS] = {"call could not be recorded", "calls could not be recorded"},
	[LOSS_THREADS] = {"thread was not recorded for want of a buffer (raise --max-threads)",
			  "threads were not recorded for want of buffers (raise --max-threads)"},
	[LOSS_PROGRAMS] = {"program started by exec could not be followed",
			   "programs started by exec could not be followed"},
	[LOSS_LEFT_RUNNING] = {"process was still running when the recording was stopped",
			       "processes were still running when the recording was stopped"},
	[LOSS_RETURNS] = {"call has an estimated end, because its return could not be hooked",
			  "calls have estimated ends, because their returns could not be hooked"},
	[LOSS_LIBRARY_CALLS] = {"program's library calls could not be recorded",
				"programs' library calls could not be recorded"},
	[LOSS_BAD_RECORDS] = {"record was overwritten by the program and left out",
			      "records were overwritten by the program and left out"},
	[LOSS_UNWRITTEN] = {"event was lost because the trace could not be written",
			    "events were lost because the trace could not be written"},
	[LOSS_DAMAGED_BYTES] = {"byte of the trace is damaged or cut off",
				"bytes of the trace are damaged or cut off"},
	[LOSS_MISSING_EVENTS] = {"event is missing because of the damage",
				 "events are missing because of the damage"},
	[LOSS_PT_GAPS] = {"gap in the PT trace hides instructions and calls; replay shows where",
			  "gaps in the PT trace hide instructions and calls; replay shows where"},
	[LOSS_SWITCHES] = {"scheduling event was lost, so times off the CPU are unsure",
			   "scheduling events were lost, so times off the CPU are unsure"},
	[LOSS_KERNEL_EVENTS] = {"kernel event was lost; raise --kernel-buffer or lower -K",
				"kernel events were lost; raise --kernel-buffer or lower -K"},
	[LOSS_OVER_LIMIT] = {"event was left out because the trace reached --max-size",
			     "events were left out because the trace reached --max-size"},
	[LOSS_PATCHES] = {"place in the code could not be patched, so calls may be missing",
			  "places in the code could not be patched, so calls may be missing"},
	[LOSS_READINGS] = {"reading of counters is missing; replay says why",
			   "readings of counters are missing; replay says why"},
	[LOSS_SANDBOXED] = {"process or thread forbade itself what recording needs, and its later "
			    "calls are missing",
			    "processes or threads forbade themselves what recording needs, and "
			    "their later calls are missing"},
	[LOSS_LIBRARIES] = {"library could not be patched before it ran, so calls may be missing",
			    "libraries could not be patched before they ran, so calls may be "
			    "missing"},
	[LOSS_EARLY_CALLS] = {"call in a library's ifunc resolver came too early to be recorded",
			      "calls in libraries' ifunc resolvers came too early to be recorded"},
	[LOSS_OTHER] = {"loss is of a kind that only a newer ftr can name",
			"losses are of a kind that only a newer ftr can name"},
};

static void describe(const struct trace_status *status, const char *places,
		     string_vector *sentences)
{
	for (size_t kind = 0; kind < LOSS_KINDS; kind++) {
		uint64_t count = status->losses[kind];
		const char *wording = count == 1 ? wordings[kind].one : wordings[kind].many;

		if (count)
			vector_push(sentences, xasprintf("%" PRIu64 " %s%s", count, wording,
							 kind == LOSS_DAMAGED_BYTES ? places : ""));
	}
}

void trace_status_describe_losses(const struct trace_status *status, string_vector *sentences)
{
	describe(status, "", sentences);
}

static void put_places(struct text *out, const struct trace_files *files)
{
	for (size_t i = 0; i < MIN(files->damage.count, PLACES_SHOWN); i++) {
		const struct damage *damage = &files->damage.items[i];

		text_printf(out, "%s bytes %" PRIu64 "-%" PRIu64 " of `%s`", i ? "," : ":",
			    damage->offset, damage->offset + damage->size - 1,
			    trace_file_name(damage->file));
	}
	if (files->damage.count > PLACES_SHOWN)
		text_printf(out, " and %zu more", files->damage.count - PLACES_SHOWN);
}

static void describe_culling(const struct trace *trace, string_vector *sentences)
{
	struct text names = {0};
	size_t count = 0;

	vector_for_each(note, &trace->notes) {
		if (note->kind == NOTE_CULLED && count++ < NAMES_SHOWN)
			text_printf(&names, "%s%s", count > 1 ? ", " : "",
				    trace->functions.items[note->function].name);
	}
	if (count > NAMES_SHOWN)
		text_printf(&names, " and %zu more", count - NAMES_SHOWN);
	if (count)
		vector_push(
			sentences,
			xasprintf("the figures are partial: --cull stopped tracing %s, whose later "
				  "time counts as the callers' own; 'ftr info' says when",
				  text_string(&names)));
	text_deinit(&names);
}

void trace_describe_caveats(const struct trace *trace, string_vector *sentences)
{
	const char *times = trace_fact(trace, FACT_UNREAL_TIMES);

	trace_describe_losses(trace, sentences);
	trace_describe_pauses(trace, sentences);
	if (times)
		vector_push(sentences, xasprintf("the times are %s", times));
}

void trace_describe_losses(const struct trace *trace, string_vector *sentences)
{
	struct trace_files *files = trace->files;
	AUTO_TEXT struct text places = {0};

	pthread_mutex_lock(&files->damage_lock);
	put_places(&places, files);
	describe(&trace->status, text_string(&places), sentences);
	pthread_mutex_unlock(&files->damage_lock);
	describe_culling(trace, sentences);
	if (trace->is_live || trace->status.finished)
		return;
	vector_push(
		sentences,
		xstrdup(files->has_status
				? "the recorder was killed before it finished, so the last calls "
				  "are missing"
				: "the trace's `status` file is missing or damaged, so it is not "
				  "known whether the recording is complete"));
}
