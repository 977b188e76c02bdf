#include "utils/reader/pass.h"

/* A batch should stay in the first-level cache from its decoding to its use. */
#define BATCH_SIZE 256

struct error *tally_outcome(const struct tally *tally)
{
	return tally->is_cancelled ? error_create(ERROR_CANCELLED, "cancelled") : NULL;
}

void pass_init(struct pass *pass, const struct reader *reader, struct tally *tally)
{
	*pass = (struct pass){
		.trace = reader->trace,
		.to = UINT64_MAX,
		.compensates = reader->compensates,
		.costs = reader->costs,
		.wants_all_threads = true,
		.batch_size = BATCH_SIZE,
		.tally = tally,
		.progress = reader->progress,
		.progress_context = reader->progress_context,
	};
	if (!reader->filter || filter_passes_all(reader->filter))
		return;
	pass->filter = reader->filter;
	filter_window(pass->filter, &pass->from, &pass->to);
	for (size_t thread = 0; thread < pass->trace->threads.count; thread++)
		pass->wants_all_threads &= filter_wants_thread(pass->filter, thread);
}

void pass_deinit(struct pass *pass)
{
	read_ahead_destroy(pass->ahead);
	chunk_loader_deinit(&pass->loader);
	chunk_data_deinit(&pass->spare);
}

/* The first chunk that ends at `time` or later, or else the last one. */
static size_t chunk_reaching(const struct trace_stream *stream, uint64_t time)
{
	const struct chunk_list *chunks = &stream->chunks;

	return FIRST_WHERE(i, 0, chunks->count - 1, chunk_list_at(chunks, i).end_time >= time);
}

bool pass_span(const struct pass *pass, uint32_t id, struct span *span)
{
	const struct trace_stream *stream = &pass->trace->streams.items[id];

	if (!stream->chunks.count || trace_stream_start_time(pass->trace, stream) > pass->to)
		return false;
	if (!pass->is_following && trace_stream_end_time(pass->trace, stream) < pass->from)
		return false;
	if (pass->filter && !stream->fiber && !filter_wants_thread(pass->filter, stream->thread))
		return false;
	/* A chunk does not say which threads made the calls that are open at its start. */
	bool can_seek = !stream->fiber || pass->wants_all_threads;

	*span = (struct span){
		.stream = id,
		.first = can_seek ? chunk_reaching(stream, pass->from) : 0,
		.end = TO_THE_END,
		.is_unfiltered = !pass->filter,
	};
	return true;
}

size_t pass_span_end(const struct pass *pass, const struct span *span)
{
	size_t last = chunk_reaching(&pass->trace->streams.items[span->stream], pass->to);

	return MIN(span->end, last + 1);
}

uint64_t pass_span_events(const struct pass *pass, const struct span *span)
{
	const struct trace_stream *stream = &pass->trace->streams.items[span->stream];
	size_t end = pass_span_end(pass, span);
	uint64_t events = 0;

	for_each_chunk(at, &stream->chunks, span->first, end)
		events += at->chunk.event_count;
	return events;
}

void pass_count_chunk(struct pass *pass, const struct trace_chunk *chunk)
{
	struct tally *tally = pass->tally;

	if (!tally || !tally->total_events)
		return;
	uint64_t before = atomic_fetch_add(&tally->done_events, chunk->event_count);
	double done = (double)(before + chunk->event_count) / (double)tally->total_events;

	if (pass->progress && !pass->progress(pass->progress_context, MIN(done, 1.0))) {
		tally->is_cancelled = true;
		tally->is_stopped = true;
	}
}
