/* Makes the pages of a line index again, and keeps the latest. */
#include "utils/analysis/line_pages.h"

#include "utils/analysis/backtrace.h"

#define CACHED_PAYLOAD_BUDGET ((size_t)64 << 20)
/* More than ten look-ups can push out. */
#define ALWAYS_CACHED_PAGES 24

static size_t stored_size(const struct event *event)
{
	return event->payload_size + (event->flags & EVENT_WEIGHTED ? sizeof(struct weights) : 0);
}

void page_text_add(struct page_text *text, const struct call_line *line)
{
	struct stored_line *stored = vector_add(&text->lines);

	stored->first = *line->first;
	stored->exit = line->exit ? *line->exit : (struct event){0};
	stored->kind = line->kind;
	stored->has_exit = line->exit;
	text_append(&text->payloads, stored->first.payload, stored_size(&stored->first));
	text_append(&text->payloads, stored->exit.payload, stored_size(&stored->exit));
}

static void point_at_payload(const struct page_text *text, struct event *event, size_t *offset)
{
	size_t size = stored_size(event);

	event->payload = size ? (const uint8_t *)text->payloads.data + *offset : NULL;
	*offset += size;
}

void page_text_seal(struct page_text *text)
{
	size_t offset = 0;

	vector_for_each(line, &text->lines) {
		point_at_payload(text, &line->first, &offset);
		point_at_payload(text, &line->exit, &offset);
	}
}

void page_text_destroy(struct page_text *text)
{
	if (!text)
		return;
	vector_deinit(&text->lines);
	text_deinit(&text->payloads);
	free(text);
}

struct remake {
	const struct line_index *index;
	const struct page *page;
	struct page_text *text;
	uint64_t checksum;
	size_t next_carried;
	uint32_t min_depth;
};

static bool is_whole(const struct remake *remake)
{
	return remake->text->lines.count == remake->page->line_count;
}

static void take_line(void *context, const struct call_line *line)
{
	struct remake *remake = context;

	if (line->first->time < remake->page->start_time || is_whole(remake))
		return;
	page_text_add(remake->text, line);

	const struct line_index *index = remake->index;
	struct stored_line *stored = vector_last(&remake->text->lines);

	if (is_carried(line, remake->min_depth) && remake->next_carried < index->carried.count)
		stored->first.duration = stored->exit.duration =
			index->carried.items[remake->next_carried++];
	remake->min_depth = MIN(remake->min_depth, stored->first.depth);
	remake->checksum = checksum_with_event(remake->checksum, &stored->first);
}

/* True if reading from this chunk gives the lines that the whole stream gave. */
static bool remake_from(const struct line_index *index, uint32_t stream, size_t chunk,
			struct remake *remake)
{
	struct line_maker maker = {.take = take_line,
				   .context = remake,
				   .no_merge = index->no_merge,
				   .trace = index->reader->trace};
	struct cursor *cursor = cursor_create(index->reader, stream, chunk);
	struct batch batch;

	remake->text->lines.count = 0;
	remake->text->payloads.length = 0;
	remake->checksum = 0;
	remake->next_carried = remake->page->first_carried;
	remake->min_depth = UINT32_MAX;
	while (!is_whole(remake) && cursor_next(cursor, &batch))
		if (batch.events[batch.count - 1].time >= remake->page->start_time)
			line_maker_add(&maker, &batch);
	line_maker_flush(&maker);
	line_maker_deinit(&maker);
	cursor_destroy(cursor);
	return is_whole(remake) && remake->checksum == remake->page->checksum;
}

/* For a trace that was changed or damaged after it was indexed. */
static void fill_with_gaps(struct remake *remake)
{
	const struct event gap = {.kind = EVENT_MARK,
				  .function = MARK_GAP,
				  .time = remake->page->start_time,
				  .depth = remake->page->min_depth};

	while (!is_whole(remake))
		page_text_add(remake->text, &(struct call_line){.kind = LINE_MARK, .first = &gap});
}

/*
 * What a filter keeps may depend on events before the chunk, such as the arguments of a call that
 * is open there. The checksum tells, and the reading then starts further and further back.
 */
static struct page_text *remake_page(const struct line_index *index, uint32_t stream,
				     const struct page *page)
{
	struct remake remake = {
		.index = index, .page = page, .text = xcalloc(1, sizeof(*remake.text))};
	size_t chunk = stream_chunk_before(index->reader->trace, stream, page->start_time);

	remake.text->lines.items =
		xreallocarray(NULL, page->line_count, sizeof(struct stored_line));
	remake.text->lines.capacity = page->line_count;
	for (size_t stride = 1; !remake_from(index, stream, chunk, &remake) && chunk; stride *= 4)
		chunk -= MIN(stride, chunk);
	fill_with_gaps(&remake);
	page_text_seal(remake.text);
	return remake.text;
}

static void keep_latest(struct line_index *index, size_t count)
{
	while (index->cached_count > count) {
		struct page *page = index->cached[--index->cached_count];

		page_text_destroy(TAKE(page->text));
	}
}

void line_index_trim(struct line_index *index)
{
	keep_latest(index, 0);
}

static void make_room(struct line_index *index)
{
	size_t count = 0;

	for (size_t bytes = 0; count < index->cached_count && bytes < CACHED_PAYLOAD_BUDGET;
	     count++)
		bytes += index->cached[count]->text->payloads.capacity;
	keep_latest(index, MIN(MAX(count, ALWAYS_CACHED_PAGES), CACHED_PAGES - 1));
}

static void move_to_front(struct line_index *index, struct page *page)
{
	for (size_t i = 0; i < index->cached_count; i++) {
		if (index->cached[i] != page)
			continue;
		memmove(index->cached + 1, index->cached, i * sizeof(*index->cached));
		index->cached[0] = page;
		return;
	}
}

const struct stored_line *page_lines(struct line_index *index, uint32_t stream, struct page *page)
{
	if (!page->text) {
		make_room(index);
		page->text = remake_page(index, stream, page);
		index->cached[index->cached_count++] = page;
	}
	move_to_front(index, page);
	return page->text->lines.items;
}
