/* Builds a line index. */
#include "utils/analysis/backtrace.h"
#include "utils/analysis/line_pages.h"

#define PAGE_LINES 4000 /* and the rest of a batch */
/*
 * Where a filter leaves few lines, one screen of them would take many chunks to make again. So
 * short pages are kept, as far as a budget goes.
 */
#define SHORT_PAGE_LINES 64
#define SHORT_FILTERED_PAGE_LINES 1024
#define SHORT_PAGES_BUDGET ((size_t)40 << 20)

struct index_builder {
	struct line_index *index;
	struct line_maker maker;
	struct slow_lines *slow;
	uint32_t short_lines; /* 0 once the budget is spent */
	size_t kept_bytes;

	/* The page that is being filled. */
	uint32_t stream;
	struct page page;
	struct page_text opening; /* its first `short_lines` lines */
	uint64_t time_limit;      /* keeps it within two chunks */
	uint64_t last_time;
};

static void keep_if_short(struct index_builder *builder)
{
	const struct page_text *opening = &builder->opening;
	size_t line_bytes = opening->lines.count * sizeof(struct stored_line);

	if (builder->page.line_count > builder->short_lines)
		return;
	struct page_text *text = xcalloc(1, sizeof(*text));

	text->lines.items = xmemdup(opening->lines.items, line_bytes);
	text->lines.count = text->lines.capacity = opening->lines.count;
	text_append(&text->payloads, opening->payloads.data, opening->payloads.length);
	page_text_seal(text);
	builder->page.text = text;
	builder->kept_bytes += sizeof(*text) + line_bytes + text->payloads.capacity;
	if (builder->kept_bytes > SHORT_PAGES_BUDGET)
		builder->short_lines = 0;
}

static void end_page(struct index_builder *builder)
{
	if (!builder->page.line_count)
		return;
	keep_if_short(builder);
	vector_push(&builder->index->streams.items[builder->stream], builder->page);
	builder->opening.lines.count = 0;
	builder->opening.payloads.length = 0;
}

static NOT_INLINED void turn_page(struct index_builder *builder, uint32_t stream, uint64_t time)
{
	const struct trace *trace = builder->index->reader->trace;
	const struct trace_stream *source = &trace->streams.items[stream];
	size_t beyond = stream_chunk_before(trace, stream, time) + 2;

	end_page(builder);
	builder->stream = stream;
	builder->page = (struct page){
		.first_line = line_index_count(builder->index, stream),
		.start_time = time,
		.first_carried = builder->index->carried.count,
		.min_depth = UINT32_MAX,
	};
	builder->time_limit = beyond < source->chunks.count
				      ? chunk_list_at(&source->chunks, beyond).start_time
				      : UINT64_MAX;
}

static void note_outer_line(struct line_index *index, struct page *page,
			    const struct call_line *line)
{
	uint64_t duration = line->exit ? line->exit->duration : 0;

	if (is_carried(line, page->min_depth))
		vector_push(&index->carried, duration);
	if (line->first->depth < page->min_depth || duration > page->longest_outer)
		page->longest_outer = duration;
	page->min_depth = line->first->depth;
}

/* Lines with and without an exit alternate unpredictably, so both take one path. */
static inline void note_call(struct index_builder *builder, const struct call_line *line)
{
	struct page *page = &builder->page;
	const struct event *last = line->exit ?: line->first;

	builder->last_time = last->time;
	page->has_values |= (line->first->payload_size | last->payload_size) != 0;
	function_set_add(page->functions, last->function);
	if (UNLIKELY(slow_lines_may_want(builder->slow, last)) && line->exit)
		slow_lines_add(builder->slow, line, page->first_line + page->line_count);
}

static void add_line(void *context, const struct call_line *line)
{
	struct index_builder *builder = context;
	struct page *page = &builder->page;
	const struct event *event = line->first;
	bool is_full = page->line_count >= PAGE_LINES || event->time > builder->time_limit;

	if (UNLIKELY(line->stream != builder->stream ||
		     (is_full && event->time > builder->last_time)))
		turn_page(builder, line->stream, event->time);
	if (UNLIKELY(page->line_count < builder->short_lines))
		page_text_add(&builder->opening, line);
	if (UNLIKELY(event->depth <= page->min_depth))
		note_outer_line(builder->index, page, line);
	if (UNLIKELY(line->kind == LINE_MARK)) {
		builder->last_time = event->time;
		page->has_marks = true;
	} else {
		note_call(builder, line);
	}
	page->line_count++;
	page->checksum = checksum_with_event(page->checksum, event);
}

/*
 * Most lines only add to the page's sums. This takes those, up to the first that needs add_line:
 * one that is the page's outermost, is slow, or is more than a plain entry or exit.
 */
static size_t add_ordinary_lines(void *context, const struct batch *batch)
{
	struct index_builder *builder = context;
	struct page *page = &builder->page;

	if (batch->stream != builder->stream || page->line_count < builder->short_lines ||
	    page->line_count >= PAGE_LINES || !batch->count ||
	    batch->events[batch->count - 1].time > builder->time_limit)
		return 0;

	const struct event *end = batch->events + batch->count - 1;
	const struct event *event = batch->events;
	const uint32_t min_depth = page->min_depth;
	uint64_t checksum = page->checksum;
	uint32_t line_count = page->line_count;
	unsigned int payloads = 0;

	for (const struct event *last; event < end; event = last + 1) {
		const struct event *next = event + 1;
		bool is_entry = event->kind == EVENT_ENTRY;

		last = event + (is_entry & (next->kind == EVENT_EXIT));
		if (UNLIKELY((event->kind | next->kind) > EVENT_EXIT ||
			     (event->flags | next->flags) || event->depth <= min_depth))
			break;
		if (UNLIKELY(slow_lines_may_want(builder->slow, last)) && last->kind == EVENT_EXIT)
			break;
		payloads |= event->payload_size | last->payload_size;
		function_set_add(page->functions, event->function);
		checksum = checksum_with_event(checksum, event);
		line_count++;
	}
	if (event > batch->events)
		builder->last_time = event[-1].time;
	page->checksum = checksum;
	page->line_count = line_count;
	page->has_values |= payloads != 0;
	return event - batch->events;
}

struct line_index *line_index_create(const struct reader *reader, bool no_merge,
				     struct slow_lines *slow)
{
	struct line_index *index = xcalloc(1, sizeof(*index));
	struct index_builder *builder = xcalloc(1, sizeof(*builder));
	bool is_filtered = reader->filter && !filter_passes_all(reader->filter);

	*builder = (struct index_builder){
		.index = index,
		.maker = {.take = add_line,
			  .take_run = no_merge ? NULL : add_ordinary_lines,
			  .context = builder,
			  .no_merge = no_merge,
			  .trace = reader->trace},
		.slow = slow,
		.short_lines = is_filtered ? SHORT_FILTERED_PAGE_LINES : SHORT_PAGE_LINES,
		.stream = NO_ID,
	};
	index->reader = reader;
	index->no_merge = no_merge;
	index->builder = builder;
	vector_extend_to(&index->streams, reader->trace->streams.count);
	return index;
}

void line_index_destroy(struct line_index *index)
{
	if (!index)
		return;
	line_index_finish(index);
	vector_for_each(pages, &index->streams) {
		vector_for_each(page, pages)
			page_text_destroy(page->text);
		vector_deinit(pages);
	}
	vector_deinit(&index->streams);
	vector_deinit(&index->carried);
	free(index);
}

void line_index_add(struct line_index *index, const struct batch *batch)
{
	line_maker_add(&index->builder->maker, batch);
}

void line_index_finish(struct line_index *index)
{
	AUTO_FREE struct index_builder *builder = TAKE(index->builder);

	if (!builder)
		return;
	line_maker_flush(&builder->maker);
	end_page(builder);
	line_maker_deinit(&builder->maker);
	vector_deinit(&builder->opening.lines);
	text_deinit(&builder->opening.payloads);
}

uint64_t line_index_count(const struct line_index *index, uint32_t stream)
{
	const page_vector *pages = &index->streams.items[stream];

	return pages->count ? vector_last(pages)->first_line + vector_last(pages)->line_count : 0;
}
