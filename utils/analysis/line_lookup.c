/* Finds lines in a line index, and loads only the pages that may hold them. */
#include "utils/analysis/line_pages.h"

/* The last page whose `member` is at most `value`, or else the first. */
#define LAST_PAGE_UP_TO(pages, member, value)                              \
	({                                                                 \
		struct page *low_ = (pages)->items;                        \
		for (size_t left_ = (pages)->count; left_ > 1;) {          \
			size_t half_ = left_ / 2;                          \
			low_ += low_[half_].member <= (value) ? half_ : 0; \
			left_ -= half_;                                    \
		}                                                          \
		low_;                                                      \
	})

static struct call_line line_of(const struct stored_line *stored, uint32_t stream)
{
	return (struct call_line){
		.kind = stored->kind,
		.stream = stream,
		.first = &stored->first,
		.exit = stored->has_exit ? &stored->exit : NULL,
		.repeats = 1,
	};
}

static struct page *page_of(const struct line_index *index, uint32_t stream, uint64_t number)
{
	return LAST_PAGE_UP_TO(&index->streams.items[stream], first_line, number);
}

static bool is_on_page(const struct page *page, uint64_t number)
{
	return number - page->first_line < page->line_count;
}

/* The first line that is not on the page. Before line 0 that is NO_LINE. */
static uint64_t beyond_page(const struct page *page, enum direction direction)
{
	return direction == FORWARD ? page->first_line + page->line_count : page->first_line - 1;
}

struct call_line line_index_get(struct line_index *index, uint32_t stream, uint64_t number)
{
	struct page *page = page_of(index, stream, number);

	return line_of(&page_lines(index, stream, page)[number - page->first_line], stream);
}

/* The nearest line before or after this one that is no deeper than `depth`, or NO_LINE. */
static uint64_t line_index_shallow(struct line_index *index, uint32_t stream, uint64_t number,
				   enum direction direction, uint32_t depth)
{
	uint64_t count = line_index_count(index, stream);
	struct page *page = page_of(index, stream, number);

	for (number += direction; number < count; number = beyond_page(page, direction)) {
		if (!is_on_page(page, number))
			page += direction;
		if (page->min_depth > depth)
			continue;
		const struct stored_line *lines = page_lines(index, stream, page);

		for (; is_on_page(page, number); number += direction)
			if (lines[number - page->first_line].first.depth <= depth)
				return number;
	}
	return NO_LINE;
}

uint64_t line_index_partner(struct line_index *index, uint32_t stream, uint64_t number)
{
	struct call_line line = line_index_get(index, stream, number);

	if (line.kind != LINE_OPEN && line.kind != LINE_CLOSE)
		return number;
	uint64_t partner =
		line_index_shallow(index, stream, number,
				   line.kind == LINE_OPEN ? FORWARD : BACKWARD, line.first->depth);

	return partner == NO_LINE ? number : partner;
}

uint64_t line_index_parent(struct line_index *index, uint32_t stream, uint64_t number)
{
	uint32_t depth = line_index_get(index, stream, number).first->depth;

	return depth ? line_index_shallow(index, stream, number, BACKWARD, depth - 1) : NO_LINE;
}

/* The calls that end between two lines, at one depth. */
struct children {
	uint32_t stream;
	uint64_t after;
	uint64_t before;
	uint32_t depth;
	uint64_t slowest; /* the line that ends it, or NO_LINE */
	uint64_t duration;
};

static void find_slowest_on(struct line_index *index, struct page *page, struct children *children)
{
	const struct stored_line *lines = page_lines(index, children->stream, page);

	for (uint64_t number = MAX(page->first_line, children->after + 1);
	     number < children->before && is_on_page(page, number); number++) {
		const struct stored_line *line = &lines[number - page->first_line];

		if (!line->has_exit || line->first.depth != children->depth)
			continue;
		if (children->slowest == NO_LINE || line->exit.duration > children->duration) {
			children->slowest = number;
			children->duration = line->exit.duration;
		}
	}
}

uint64_t line_index_slowest_child(struct line_index *index, uint32_t stream, uint64_t number)
{
	struct children children = {
		.stream = stream,
		.after = number,
		.before = line_index_partner(index, stream, number),
		.depth = line_index_get(index, stream, number).first->depth + 1,
		.slowest = NO_LINE,
	};
	struct page *first = page_of(index, stream, number);
	struct page *last = page_of(index, stream, children.before);
	struct page *best = NULL;

	/* On the pages between, the children are the outermost calls. */
	for (struct page *page = first + 1; page < last; page++)
		if (page->min_depth == children.depth &&
		    (!best || page->longest_outer > best->longest_outer))
			best = page;
	find_slowest_on(index, first, &children);
	if (best)
		find_slowest_on(index, best, &children);
	find_slowest_on(index, last, &children);
	return children.slowest == NO_LINE ? NO_LINE
					   : line_index_partner(index, stream, children.slowest);
}

uint64_t line_index_at_time(struct line_index *index, uint32_t stream, uint64_t time)
{
	struct page *page = LAST_PAGE_UP_TO(&index->streams.items[stream], start_time, time);
	const struct stored_line *lines = page_lines(index, stream, page);
	uint64_t last = line_index_count(index, stream) - 1;
	size_t before = 0;

	while (before < page->line_count && lines[before].first.time < time)
		before++;
	return MIN(page->first_line + before, last);
}

static bool may_match(const struct page *page, const struct line_search *search,
		      const uint64_t functions[FUNCTION_SET_WORDS])
{
	for (size_t i = 0; i < FUNCTION_SET_WORDS; i++)
		if (page->functions[i] & functions[i])
			return true;
	return page->has_values || (page->has_marks && search->in_marks);
}

static bool line_has_values(const struct call_line *line)
{
	return line->first->payload_size || (line->exit && line->exit->payload_size);
}

static bool matches(const struct line_search *search, const struct call_line *line)
{
	if (line->first->kind == EVENT_ENTRY && search->functions[line->first->function])
		return true;
	return (line->kind == LINE_MARK ? search->in_marks : line_has_values(line)) &&
	       search->matches_words(search->context, line);
}

static uint64_t search_page(struct line_index *index, uint32_t stream, uint64_t number,
			    enum direction direction, const struct line_search *search)
{
	struct page *page = page_of(index, stream, number);
	const struct stored_line *lines = page_lines(index, stream, page);

	for (; is_on_page(page, number); number += direction) {
		struct call_line line = line_of(&lines[number - page->first_line], stream);

		if (matches(search, &line))
			return number;
	}
	return NO_LINE;
}

uint64_t line_index_search(struct line_index *index, uint32_t stream, uint64_t number,
			   enum direction direction, const struct line_search *search)
{
	uint64_t count = line_index_count(index, stream);
	size_t page_count = index->streams.items[stream].count;
	uint64_t functions[FUNCTION_SET_WORDS] = {0};
	uint64_t found = NO_LINE;

	for (uint32_t i = 0; i < index->reader->trace->functions.count; i++)
		if (search->functions[i])
			function_set_add(functions, i);
	number += direction;
	/* The page where it starts comes twice, for the lines on either side. */
	for (size_t seen = 0; seen <= page_count && found == NO_LINE; seen++) {
		if (number >= count)
			number = direction == FORWARD ? 0 : count - 1;
		const struct page *page = page_of(index, stream, number);

		if (search->progress &&
		    !search->progress(search->progress_context, (double)seen / (double)page_count))
			break;
		if (may_match(page, search, functions))
			found = search_page(index, stream, number, direction, search);
		number = beyond_page(page, direction);
	}
	return found;
}
