#include "tests/unit/trace_checks.h"

typedef VECTOR(struct event) event_vector;

struct log {
	struct trace_builder *builder;
	struct text script;
	size_t idle_batches;
};

static bool log_batch(void *context, const struct batch *batch)
{
	struct log *log = context;

	script_of_batch(&log->script, log->builder->trace, batch);
	return true;
}

static void assert_log(struct log *log, const char *expected)
{
	assert_string_equal(text_string(&log->script), expected);
	text_deinit(&log->script);
}

static bool collect(void *context, const struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		vector_push((event_vector *)context, batch->events[i]);
	return true;
}

static void assert_filtered(struct trace *trace, enum rule_option option, const char *text,
			    const char *expected)
{
	struct filtered_reader filtered;

	filtered_reader_init(&filtered, trace, option, text);
	assert_script(&filtered.reader, expected);
	filtered_reader_deinit(&filtered);
}

static void every_kind_of_event_reads_back(void **state)
{
	const char *script = "100:main/i 110:a 120:#0,7 130:- 5000:+0 90000000000000:}/u "
			     "90000000000000:#77,0 90000000000010:}/i";

	builder_script(*state, script);
	assert_script(&(struct reader){.trace = builder_open(*state)}, script);
}

static void empty_trace_gives_nothing(void **state)
{
	builder_thread(*state, 1, "idle");
	const struct reader reader = {.trace = builder_open(*state)};
	struct cursor *cursor = cursor_create(&reader, 0, 0);

	assert_false(cursor_next(cursor, &(struct batch){0}));
	cursor_destroy(cursor);
	assert_script(&reader, "");
	assert_int_equal(assert_reads_soundly(&reader), 0);
}

static void self_leaves_out_callees_and_suspensions(void **state)
{
	event_vector events = {0};

	builder_thread(*state, 1, "first");
	builder_thread(*state, 2, "second");
	builder_fiber(*state, 0);
	builder_script(*state, "100:outer 110:inner 130:- | 1000:+1 1040:} | 1100:}");
	assert_no_error(reader_by_stream(&(struct reader){.trace = builder_open(*state)}, collect,
					 &events));
	assert_int_equal(events.count, 6);
	assert_int_equal(events.items[1].thread, 0);
	assert_int_equal(events.items[4].thread, 1);
	assert_int_equal(events.items[4].duration, 930);
	assert_int_equal(events.items[4].self, 60);
	assert_int_equal(events.items[5].duration, 1000);
	assert_int_equal(events.items[5].self, 70);
	vector_deinit(&events);
}

static void open_calls_end_with_their_thread(void **state)
{
	builder_script(*state, "100:main 110:wait");
	builder_fiber(*state, 0);
	builder_script(*state, "120:parked 130:-");
	builder_end_thread(*state, 0, 900);
	struct trace *trace = builder_open(*state);

	assert_script(&(struct reader){.trace = trace},
		      "100:main 110:wait 900:}/f 900:}/f 120:parked 130:- 130:}/f");
	assert_int_equal(trace->start_time, 100);
	assert_int_equal(trace->end_time, 900);
}

static void writer_mends_backward_times_and_stray_exits(void **state)
{
	builder_script(*state, "50:} 100:a 90:b 120:} 110:} 130:}");
	assert_script(&(struct reader){.trace = builder_open(*state)}, "100:a 100:b 120:} 120:}");
}

static void streams_merge_in_time_order(void **state)
{
	struct log log = {.builder = *state};

	builder_script(*state, "100:a 140:} | 170:a 180:}");
	builder_thread(*state, 2, "second");
	builder_script(*state, "110:b 120:} 150:b 200:}");
	builder_thread(*state, 3, "third");
	builder_script(*state, "90:c 160:}");
	assert_no_error(
		reader_by_time(&(struct reader){.trace = builder_open(*state)}, log_batch, &log));
	assert_log(&log, "90:c 100:a 110:b 120:} 140:} 150:b 160:} 170:a 180:} 200:}");
}

static void cursor_starts_with_the_open_calls(void **state)
{
	struct log log = {.builder = *state};
	struct batch batch;

	builder_script(*state, "100:main 110:a 120:} | 130:b 140:- | 500:+0 510:} 520:}");
	struct cursor *cursor =
		cursor_create(&(struct reader){.trace = builder_open(*state)}, 0, 2);

	while (cursor_next(cursor, &batch))
		log_batch(&log, &batch);
	cursor_destroy(cursor);
	assert_log(&log, "100:main/b 130:b/b 140:- 500:+0 510:}/b 520:}/b");
}

static void parts_split_the_calls_at_a_cut(void **state)
{
	struct log first = {.builder = *state};
	struct log second = {.builder = *state};

	builder_script(*state, "100:main 110:a 120:} 130:b | 150:} 160:}");
	assert_no_error(reader_in_parts(&(struct reader){.trace = builder_open(*state)}, log_batch,
					(void *[]){&first, &second}, 2));
	assert_log(&first, "100:main 110:a 120:} 130:b 130:}/l 130:}/l");
	assert_log(&second, "130:main/ib 130:b/ib 150:}/ib 160:}/ib");
}

static bool count_chunk(void *chunks, double done)
{
	assert_true(done > 0 && done <= 1);
	++*(size_t *)chunks;
	return true;
}

static void window_reads_only_its_chunks(void **state)
{
	struct filtered_reader filtered;
	size_t chunks = 0;

	builder_enter(*state, 0, "main");
	for (uint64_t time = 1000; time <= 100000; time += 1000) {
		builder_call(*state, time, time + 100, "leaf");
		builder_flush(*state);
	}
	filtered_reader_init(&filtered, builder_open(*state), RULE_RANGE, "50050ns~51050ns");
	filtered.reader.progress = count_chunk;
	filtered.reader.progress_context = &chunks;
	assert_script(&filtered.reader,
		      "50050:main/b 50050:leaf/b 50100:}/b 51000:leaf 51050:}/l 51050:}/lb");
	assert_int_equal(chunks, 2);
	filtered_reader_deinit(&filtered);
}

static void window_after_the_last_event_shows_open_calls(void **state)
{
	builder_script(*state, "0:main 10:a 20:} | 30:sleep");
	builder_end_thread(*state, 0, 9000);
	assert_filtered(builder_open(*state), RULE_RANGE, "5000ns~6000ns",
			"5000:main/b 5000:sleep/b 6000:}/lb 6000:}/lb");
}

static void tid_picks_streams(void **state)
{
	builder_script(*state, "100:a 200:}");
	builder_thread(*state, 7, "second");
	builder_script(*state, "110:b 120:}");
	assert_filtered(builder_open(*state), RULE_TID, "7", "110:b 120:}");
}

static void switch_in_a_later_stream_acts_on_an_earlier_one(void **state)
{
	builder_script(*state, "100:before 110:} 300:after 310:}");
	builder_thread(*state, 7, "second");
	builder_script(*state, "200:stop 210:}");
	assert_filtered(builder_open(*state), RULE_TRIGGER, "stop@trace_off", "100:before 110:}");
}

static bool refuse_progress(void *context, double done)
{
	(void)context;
	(void)done;
	return false;
}

static bool take_one(void *context, const struct batch *batch)
{
	log_batch(context, batch);
	return false;
}

static void reading_can_be_stopped_or_cancelled(void **state)
{
	struct log log = {.builder = *state};

	builder_script(*state, "100:a | 110:}");
	struct reader reader = {.trace = builder_open(*state)};

	assert_no_error(reader_by_stream(&reader, take_one, &log));
	assert_no_error(reader_by_time(&reader, take_one, &log));
	assert_log(&log, "100:a 100:a");
	reader.progress = refuse_progress;
	assert_error_says(reader_by_stream(&reader, log_batch, &log), "cancelled");
	assert_error_says(reader_by_time(&reader, log_batch, &log), "cancelled");
	text_deinit(&log.script);
}

static struct trace *open_live(struct trace_builder *builder)
{
	assert_no_error(trace_open(builder->directory, DEMANGLE_SIMPLE, &builder->trace));
	assert_true(builder->trace->is_live);
	return builder->trace;
}

static void live_trace_reads_up_to_the_last_flush(void **state)
{
	builder_script(*state, "100:main 110:a 120:} | 130:b");
	struct trace *trace = open_live(*state);

	assert_script(&(struct reader){.trace = trace}, "100:main 110:a 120:} 120:}/f");
	builder_script(*state, "140:} 150:}");
	builder_finish(*state);
	assert_no_error(trace_refresh(trace));
	assert_false(trace->is_live);
	assert_script(&(struct reader){.trace = trace}, "100:main 110:a 120:} 130:b 140:} 150:}");
}

/* Plays the recorder whenever the reader has caught up. */
static bool record_more(void *context, const struct batch *batch)
{
	struct log *log = context;

	if (batch->count)
		return log_batch(log, batch);
	if (++log->idle_batches == 1) {
		builder_script(log->builder, "120:hidden 130:} 140:late 160:}");
		builder_thread(log->builder, 2, "second");
		builder_script(log->builder, "150:work |");
	} else if (log->idle_batches == 3) {
		builder_script(log->builder, "170:}");
		builder_end_thread(log->builder, 0, 200);
		builder_finish(log->builder);
	}
	return true;
}

static void follow_takes_in_new_functions_and_threads(void **state)
{
	struct log log = {.builder = *state};
	struct filtered_reader filtered;

	builder_script(*state, "100:main |");
	filtered_reader_init(&filtered, open_live(*state), RULE_NOTRACE, "hidden");
	assert_no_error(reader_follow(&filtered.reader, record_more, &log));
	assert_log(&log, "100:main 140:late 150:work 160:} 170:} 200:}/f");
	filtered_reader_deinit(&filtered);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILDER_TEST(every_kind_of_event_reads_back),
		BUILDER_TEST(empty_trace_gives_nothing),
		BUILDER_TEST(self_leaves_out_callees_and_suspensions),
		BUILDER_TEST(open_calls_end_with_their_thread),
		BUILDER_TEST(writer_mends_backward_times_and_stray_exits),
		BUILDER_TEST(streams_merge_in_time_order),
		BUILDER_TEST(cursor_starts_with_the_open_calls),
		BUILDER_TEST(parts_split_the_calls_at_a_cut),
		BUILDER_TEST(window_reads_only_its_chunks),
		BUILDER_TEST(window_after_the_last_event_shows_open_calls),
		BUILDER_TEST(tid_picks_streams),
		BUILDER_TEST(switch_in_a_later_stream_acts_on_an_earlier_one),
		BUILDER_TEST(reading_can_be_stopped_or_cancelled),
		BUILDER_TEST(live_trace_reads_up_to_the_last_flush),
		BUILDER_TEST(follow_takes_in_new_functions_and_threads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
