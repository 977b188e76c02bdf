#include <stdlib.h>

#include "tests/unit/view_fixture.h"
#include "utils/export/timeline.h"

#define SPAN_LIMIT 400
#define DEPTHS 5

static bool add_batch(void *timeline, const struct batch *batch)
{
	timeline_add(timeline, batch);
	return true;
}

static void read_timeline(struct trace_builder *builder, struct timeline *timeline)
{
	struct reader reader = {.trace = builder_open(builder)};

	timeline_init(timeline, reader.trace, SPAN_LIMIT);
	assert_no_error(reader_by_stream(&reader, add_batch, timeline));
}

static void assert_span(const struct span *span, uint64_t start, uint64_t end, uint32_t label)
{
	assert_int_equal(span->start, start);
	assert_int_equal(span->end, end);
	assert_int_equal(span->count, 1);
	assert_int_equal(span->label, label);
}

static void test_a_short_trace_is_kept_call_by_call(void **state)
{
	struct timeline timeline;

	builder_script(*state, "10:main 20:leaf 30:} 30:leaf 30:} 40:- 60:+0 70:#0,10 "
			       "2000000:#0,1000000 2000010:#1,5 2000020:}");
	read_timeline(*state, &timeline);
	const struct track *track = &timeline.tracks.items[0];

	assert_int_equal(timeline.resolution, 0);
	assert_span(&track->rows.items[0].items[0], 10, 2000020, 0);
	assert_int_equal(track->rows.items[0].items[0].covered, 1000000);
	assert_span(&track->rows.items[1].items[0], 20, 30, 1);
	assert_span(&track->rows.items[1].items[1], 30, 30, 1);
	assert_span(&track->pauses.items[0], 40, 60, PAUSE_SUSPENDED);
	assert_span(&track->pauses.items[1], 1000000, 2000000, PAUSE_WAIT);
	assert_span(&track->pauses.items[2], 2000010, 2000010, PAUSE_GAP);
	timeline_deinit(&timeline);
}

struct row_sums {
	uint64_t calls;
	uint64_t time;
};

/* Mostly short steps, with a few that are ten thousand times as long. */
static void add_random_calls(struct trace_builder *builder, unsigned int seed,
			     struct row_sums *sums)
{
	uint64_t starts[DEPTHS] = {0};
	uint64_t time = 0;
	size_t depth = 0;

	for (int steps = 5000; steps > 0 || depth; steps--) {
		time += rand_r(&seed) % 5 * (rand_r(&seed) % 200 ? 10 : 100000);
		if (!depth || (steps > 0 && depth < DEPTHS && rand_r(&seed) % 2)) {
			builder_enter(builder, time, rand_r(&seed) % 2 ? "one" : "other");
			starts[depth++] = time;
		} else {
			builder_exit(builder, time);
			sums[--depth].calls++;
			sums[depth].time += time - starts[depth];
		}
	}
}

static void assert_row_sums(const span_row *row, uint64_t resolution, struct row_sums expected)
{
	uint64_t time = 0;

	vector_for_each(span, row) {
		assert_true(span->start >= time);
		assert_true(span->count == 1 || span->end - span->start < resolution);
		time = span->end;
		expected.calls -= span->count;
		expected.time -= span->covered;
	}
	assert_int_equal(expected.calls, 0);
	assert_int_equal(expected.time, 0);
}

static void test_merging_keeps_every_call_and_all_time(void **state)
{
	struct row_sums sums[3][DEPTHS] = {0};
	struct timeline timeline;
	size_t spans = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(sums); i++) {
		builder_thread(*state, BUILDER_PID + i, "thread");
		add_random_calls(*state, i, sums[i]);
	}
	read_timeline(*state, &timeline);
	for (size_t i = 0; i < ARRAY_SIZE(sums); i++) {
		for (size_t depth = 0; depth < DEPTHS; depth++) {
			const span_row *row = &timeline.tracks.items[i].rows.items[depth];

			assert_row_sums(row, timeline.resolution, sums[i][depth]);
			spans += row->count;
		}
	}
	assert_in_range(spans, SPAN_LIMIT / 4, SPAN_LIMIT);
	timeline_deinit(&timeline);
}

static void test_threads_that_do_not_fit_are_counted(void **state)
{
	struct timeline timeline;

	for (int i = 0; i < SPAN_LIMIT; i++) {
		builder_thread(*state, BUILDER_PID + i, "thread");
		builder_call(*state, 10, 20, "work");
	}
	read_timeline(*state, &timeline);
	assert_true(timeline.omitted_streams > 0);
	assert_int_equal(timeline.tracks.count + timeline.omitted_streams, SPAN_LIMIT);
	timeline_deinit(&timeline);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		VIEW_TEST(test_a_short_trace_is_kept_call_by_call),
		VIEW_TEST(test_merging_keeps_every_call_and_all_time),
		VIEW_TEST(test_threads_that_do_not_fit_are_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
