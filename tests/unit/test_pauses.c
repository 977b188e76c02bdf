/* ftr's pauses are in timestamps, and in no duration. */
#include "tests/unit/trace_checks.h"
#include "tests/unit/view_fixture.h"
#include "utils/base/units.h"
#include "utils/record/slow_calls.h"

#define REPORT "report --format=csv -s func"
#define HEADING "total,self,call,name\n"
/* f pauses from 1200 to 1700, g from 1900 to 2000, and main from 2400 to 2700. */
#define PAUSED                                                                           \
	"1000:#0,900 1000:main 1100:f | 1700:#0,500 1800:g 2000:#0,100 | 2050:} 2100:} " \
	"2700:#0,300 "                                                                   \
	"2800:f 3100:} 3200:}"

static void test_every_view_leaves_them_out(void **state)
{
	builder_script(*state, PAUSED);
	assert_view(*state, REPORT, HEADING "700,550,2,f\n150,150,1,g\n1300,600,1,main\n");
	assert_view_has(*state, "graph", "1.300 us : (1) main\n    0.700 us : (2) f\n");
	assert_view(*state, "replay -f duration -F g",
		    "# DURATION    FUNCTION\n   0.150 us | g();\n");
	assert_view_has(*state, "slowest f", "#1  0.400 us  f();");
	assert_view_has(*state, "report --task --format=csv", "\n1300,1300,100,4,");
	assert_view(*state, "dump --flame-graph --sample-time 10ns",
		    "main 60\nmain;f 55\nmain;f;g 15\n");
}

static void test_timestamps_stay(void **state)
{
	builder_script(*state, PAUSED);
	assert_view_has(*state, "report -f max,total-max-ts", "0.400 us         0.000001100  f\n");
	assert_view_has(*state, "report -f max,total-max-ts -H g",
			"0.400 us         0.000001100  f\n");
	assert_view_has(*state, "slowest f", "-r 0.000001100~0.000002100\n");
}

static void test_chrome_has_them_as_callees(void **state)
{
	builder_script(*state, PAUSED);
	assert_view_has(*state, "dump --chrome --no-event",
			"1.200,\"ph\":\"X\",\"pid\":100,\"tid\":100,\"name\":\"[paused by ftr]\","
			"\"cat\":\"ftr\",\"dur\":0.500}");
	assert_view_has(*state, "dump --chrome",
			"2.100,\"ph\":\"E\",\"pid\":100,\"tid\":100,\"name\":\"f\","
			"\"args\":{\"duration_ns\":400,\"paused_ns\":600}}");
}

static void test_a_window_has_its_part_of_them(void **state)
{
	builder_script(*state, PAUSED);
	assert_view(*state, REPORT " -r 500ns~950ns",
		    HEADING "200,100,1,f\n100,100,1,g\n200,0,1,main\n");
	assert_view(*state, REPORT " -r 300ns~400ns", HEADING "0,0,1,f\n0,0,1,main\n");
	assert_view(*state, REPORT " -r 1200ns~1500ns", HEADING "200,200,1,main\n");
}

static void test_thresholds_go_by_the_programs_time(void **state)
{
	builder_script(*state, PAUSED);
	assert_view(*state, REPORT " -t 400ns", HEADING "400,400,1,f\n1300,900,1,main\n");
	assert_view(*state, REPORT " -t 401ns", HEADING "1300,1300,1,main\n");
	assert_view(*state, REPORT " -t 1301ns", HEADING);
}

static void test_none_reaches_back_beyond_an_event(void **state)
{
	builder_script(*state, "1000:main 1100:f 1200:} | 1300:#0,99999 1400:}");
	assert_view(*state, REPORT, HEADING "100,100,1,f\n300,200,1,main\n");
	assert_view(*state, REPORT " -D 1", HEADING "300,300,1,main\n");
}

static void test_one_in_a_suspension_is_no_self_time_anyway(void **state)
{
	builder_script(*state, "1000:main 1100:- 2000:#0,600 2000:+0 2200:}");
	assert_view(*state, REPORT, HEADING "600,300,1,main\n");
	assert_view(*state, REPORT " -D 1", HEADING "600,300,1,main\n");
	assert_view_has(*state, "report --task --format=csv", "\n600,300,100,1,");
}

static void test_only_long_ones_in_calls_get_a_line(void **state)
{
	builder_script(*state, "5000000:#0,4000000 5000000:f 6000000:#0,999990 6000000:} "
			       "6000000:g 8000000:#0,1000000 8000000:}");
	assert_view(*state, "replay -f none",
		    "f();\ng() {\n  /* paused by ftr for 1.000 ms */\n} /* g */\n");
	assert_view(*state, "replay -f none --no-event", "f();\ng();\n");
	assert_view_has(*state, "dump", "[event] paused by ftr for 4.000 ms\n");
	assert_view_has(*state, "dump", "[event] paused by ftr for 999.990 us\n");
}

/* The same calls twice: with pauses, and with their time cut out. */
static void build_twins(struct trace_builder *paused, struct trace_builder *plain, uint64_t seed)
{
	static const char *const names[] = {"a", "b", "c"};
	uint64_t time = 1000;
	uint64_t behind = 0;
	bool is_suspended = false;

	for (size_t i = 0, depth = 0; i < 20000; i++) {
		const char *name = names[random_below(&seed, ARRAY_SIZE(names))];
		struct event event = {.function = builder_function(paused, name)};

		builder_function(plain, name);
		time += random_below(&seed, 9) * TRACE_CLOCK_STEP;
		if (!random_below(&seed, 4)) {
			uint64_t length = random_below(&seed, 1000) * TRACE_CLOCK_STEP;

			behind += length;
			builder_event(paused, (struct event){.kind = EVENT_MARK,
							     .function = MARK_WAIT,
							     .time = time + behind,
							     .duration = length});
		}
		if (is_suspended || (depth && !random_below(&seed, 8))) {
			event.kind = is_suspended ? EVENT_RESUME : EVENT_SUSPEND;
			is_suspended = !is_suspended;
		} else if (depth > 2 + random_below(&seed, 6)) {
			event.kind = EVENT_EXIT;
			depth--;
		} else {
			depth++;
		}
		event.time = time;
		builder_event(plain, event);
		event.time += behind;
		builder_event(paused, event);
		if (!random_below(&seed, 100))
			builder_flush(paused);
	}
}

static void test_figures_are_those_of_a_run_without_them(void **state)
{
	static const char *const views[] = {
		REPORT " -f total,self,call,max,self-min,p90,on-cpu,off-cpu",
		"report --task -f total,self,on-cpu,off-cpu",
		"graph -f total,self,total-max",
		"replay -f duration --no-event",
	};
	/* With -t 500us, thousands of pauses wait behind one entry, and are summed up. */
	static const char *const filters[] = {"",           " -F b",       " -N a",
					      " -D 3",      " -t 300ns",   " -t 500us",
					      " -C c -H a", " --no-event", " --compensate"};
	struct trace_builder *twins[] = {*state, builder_create()};
	static const struct trace_fact facts[] = {
		{"process", FACT_SCHEDULING, SCHEDULING_RECORDED},
		{"recording", "hook cost inside", "0 ns"},
		{"recording", "hook cost outside", "0 ns"},
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(facts); i++)
		trace_writer_add_fact(twins[i % 2]->writer, &facts[i / 2]);
	build_twins(twins[0], twins[1], 1);
	for (size_t i = 0; i < ARRAY_SIZE(views) * ARRAY_SIZE(filters); i++) {
		AUTO_FREE char *line = xasprintf("%s%s", views[i % ARRAY_SIZE(views)],
						 filters[i / ARRAY_SIZE(views)]);
		AUTO_FREE char *expected = view_output(twins[1], line);

		assert_view(twins[0], line, expected);
	}
	builder_destroy(twins[1]);
}

static bool record_again(void *builder, const struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		builder_event(builder, batch->events[i]);
	return true;
}

/* A recorder stores what the filter gives, and a reader must find the same times in it. */
static void test_they_outlast_a_filter_before_the_disk(void **state)
{
	struct trace_builder *plain = builder_create();
	struct trace_builder *stored = builder_create();
	struct trace_builder *paused = *state;
	struct filtered_reader filtered;

	build_twins(paused, plain, 2);
	vector_for_each(symbol, &paused->symbols)
		builder_function(stored, *symbol);
	filtered_reader_init(&filtered, builder_open(paused), RULE_TIME, "500us");
	assert_no_error(reader_by_stream(&filtered.reader, record_again, stored));
	filtered_reader_deinit(&filtered);

	AUTO_FREE char *expected = view_output(plain, REPORT " -t 500us");

	assert_string_not_equal(expected, HEADING);
	assert_view(stored, REPORT, expected);
	builder_destroy(stored);
	builder_destroy(plain);
}

static void test_a_snapshot_has_those_since_its_start(void **state)
{
	struct trace_builder *builder = *state;
	uint64_t time = 1000;

	trace_writer_keep_latest(builder->writer, 2000);
	builder_enter(builder, time, "main");
	for (int i = 0; i < 1000; i++) {
		time += 500;
		builder_event(builder, (struct event){.kind = EVENT_MARK,
						      .function = MARK_WAIT,
						      .time = time,
						      .duration = 500});
		builder_call(builder, time, time, "f");
	}
	builder_exit(builder, time + 100);
	assert_view_has(builder, "dump", "(began earlier)");
	assert_view_has(builder, REPORT, "\n100,100,1,main\n");
}

static void test_a_pause_asks_for_no_snapshot(void **state)
{
	const struct event events[] = {
		{.kind = EVENT_ENTRY, .time = 1000},
		{.kind = EVENT_ENTRY, .time = 1100},
		{.kind = EVENT_MARK, .function = MARK_WAIT, .time = 9000, .duration = 7800},
		{.kind = EVENT_EXIT, .time = 9100},
		{.kind = EVENT_EXIT, .time = 9500},
	};
	struct filtered_reader filtered;
	struct slow_call found = {0};
	entry_times open = {0};

	builder_script(*state, "10:f 20:}");
	filtered_reader_init(&filtered, builder_open(*state), RULE_SNAPSHOT, "f@500ns");
	find_slow_calls(filtered.reader.filter, &open, events, 4, &found);
	assert_int_equal(found.duration, 0);
	find_slow_calls(filtered.reader.filter, &open, events + 4, 1, &found);
	assert_int_equal(found.duration, 700);
	filtered_reader_deinit(&filtered);
	vector_deinit(&open);
}

static bool is_notable(uint64_t paused_ms, uint64_t elapsed_ms, uint64_t cpu_ms)
{
	string_vector sentences = {0};

	trace_status_describe_pauses(&(struct trace_status){.wait_time = paused_ms * NS_PER_MS},
				     elapsed_ms * NS_PER_MS, cpu_ms * NS_PER_MS, &sentences);

	bool is_said = sentences.count;

	string_vector_deinit(&sentences);
	return is_said;
}

static void test_over_a_tenth_is_worth_a_word(void **state)
{
	(void)state;
	assert_true(is_notable(101, 1000, 10));
	assert_false(is_notable(100, 1000, 10));
	assert_false(is_notable(49, 50, 50));
	assert_false(is_notable(700, 1000, 8000));
}

static void state_run(struct trace_builder *builder, const char *cpu_time)
{
	builder->status.wait_time = 200 * NS_PER_MS;
	trace_writer_add_fact(builder->writer,
			      &(struct trace_fact){"process", "elapsed time", "1.5 sec"});
	trace_writer_add_fact(builder->writer,
			      &(struct trace_fact){"process", "cpu time", cpu_time});
	builder_script(builder, "10:f 20:}");
}

static void test_the_views_say_so(void **state)
{
	state_run(*state, "0.900 / 0.900 sec (sys / user)");
	assert_view_warns(*state, "replay",
			  "ftr paused the program's threads for 200.000 ms in all, in a run of "
			  "1.500 s; durations leave the pauses out, and timestamps do not");
}

static void test_busy_threads_make_a_longer_run(void **state)
{
	state_run(*state, "1.100 / 1.100 sec (sys / user)");
	assert_view_warns(*state, "report", NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		VIEW_TEST(test_every_view_leaves_them_out),
		VIEW_TEST(test_timestamps_stay),
		VIEW_TEST(test_chrome_has_them_as_callees),
		VIEW_TEST(test_a_window_has_its_part_of_them),
		VIEW_TEST(test_thresholds_go_by_the_programs_time),
		VIEW_TEST(test_none_reaches_back_beyond_an_event),
		VIEW_TEST(test_one_in_a_suspension_is_no_self_time_anyway),
		VIEW_TEST(test_only_long_ones_in_calls_get_a_line),
		VIEW_TEST(test_figures_are_those_of_a_run_without_them),
		VIEW_TEST(test_they_outlast_a_filter_before_the_disk),
		VIEW_TEST(test_a_snapshot_has_those_since_its_start),
		VIEW_TEST(test_a_pause_asks_for_no_snapshot),
		cmocka_unit_test(test_over_a_tenth_is_worth_a_word),
		VIEW_TEST(test_the_views_say_so),
		VIEW_TEST(test_busy_threads_make_a_longer_run),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
