/* The inside of a line index, for the files that build and read it. */
#pragma once

#include "utils/analysis/line_index.h"

#define FUNCTION_SET_WORDS 4
#define CACHED_PAGES 160

struct stored_line {
	struct event first;
	struct event exit;
	enum line_kind kind;
	bool has_exit;
};

/* The payloads lie in the order of the lines, whose pointers to them are set by page_text_seal. */
struct page_text {
	VECTOR(struct stored_line) lines;
	struct text payloads;
};

/* All the events of earlier pages are earlier than `start_time`, so a time finds the page's start.
 */
struct page {
	uint64_t first_line;
	uint64_t start_time;
	uint64_t checksum;
	uint64_t functions[FUNCTION_SET_WORDS]; /* a bit for each, which several may share */
	struct page_text *text;                 /* or NULL */
	uint64_t longest_outer;                 /* of the calls that end at `min_depth` */
	size_t first_carried;                   /* in the index's `carried` */
	uint32_t line_count;
	uint32_t min_depth;
	bool has_values;
	bool has_marks;
};

typedef VECTOR(struct page) page_vector;

struct line_index {
	const struct reader *reader;
	bool no_merge;
	VECTOR(page_vector) streams;
	/* The durations of the lines for which is_carried holds. */
	VECTOR(uint64_t) carried;
	struct index_builder *builder; /* until the index is finished */

	/* The pages whose text was made again, the latest in use first. */
	struct page *cached[CACHED_PAGES];
	size_t cached_count;
};

void page_text_add(struct page_text *text, const struct call_line *line);
void page_text_seal(struct page_text *text);
void page_text_destroy(struct page_text *text);

/* The page's `line_count` lines. */
const struct stored_line *page_lines(struct line_index *index, uint32_t stream, struct page *page);

static inline uint64_t checksum_with_event(uint64_t checksum, const struct event *event)
{
	return checksum * 33 + event->time + event->duration + event->function +
	       ((uint64_t)event->depth << 32);
}

static inline void function_set_add(uint64_t set[FUNCTION_SET_WORDS], uint32_t function)
{
	set[function / 64 % FUNCTION_SET_WORDS] |= UINT64_C(1) << function % 64;
}

/*
 * True for the end of a call that began before the page. A reader that seeks cannot know what was
 * taken out of its duration. `min_depth` is that of the page's lines before this one.
 */
static inline bool is_carried(const struct call_line *line, uint32_t min_depth)
{
	return line->first->depth < min_depth && line->kind == LINE_CLOSE;
}
