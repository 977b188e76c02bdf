/* What each filter means, on traces with exact times. */
#include "tests/unit/trace_builder.h"

#include "cmds/options.h"

/* main { a { b { c } c } b { c } } */
#define TREE \
	"100:main 110:a 120:b 130:c 140:} 200:} 210:c 220:} 300:} 310:b 320:c 350:} 360:} 400:}"
#define RECURSION "100:main 110:f 120:f 130:f 140:g 150:} 160:} 170:} 180:} 200:}"

struct reading {
	struct options options;
	struct filter_rules *rules;
	struct reader reader;
	char *line;
	char *argv[16];
};

static void reading_init(struct reading *reading, struct trace_builder *builder, const char *flags)
{
	size_t count = 0;

	*reading = (struct reading){.line = xasprintf("ftr replay %s", flags)};
	for (char *rest = reading->line; rest;)
		reading->argv[count++] = strsep(&rest, " ");
	assert_no_error(options_init(&reading->options, reading->argv));
	assert_no_error(filter_rules_create(&reading->options.filter, &reading->rules));
	assert_no_error(reader_init(&reading->reader, builder_open(builder), reading->rules));
}

static void reading_deinit(struct reading *reading)
{
	reader_deinit(&reading->reader);
	filter_rules_destroy(reading->rules);
	options_deinit(&reading->options);
	free(reading->line);
}

static void assert_reads(struct trace_builder *builder, const char *flags, const char *expected)
{
	struct reading reading;

	reading_init(&reading, builder, flags);
	assert_script(&reading.reader, expected);
	reading_deinit(&reading);
}

static void assert_keeps(const char *script, const char *flags, const char *expected)
{
	struct trace_builder *builder = builder_create();

	builder_script(builder, script);
	assert_reads(builder, flags, expected);
	builder_destroy(builder);
}

static void test_choosing_by_name(void **state)
{
	(void)state;
	assert_keeps(TREE, "-F b", "120:b 130:c 140:} 200:} 310:b 320:c 350:} 360:}");
	assert_keeps(TREE, "-F nothing", "");
	assert_keeps(TREE, "-N b", "100:main 110:a 210:c 220:} 300:} 400:}");
	assert_keeps(TREE, "-N a -F b", "310:b 320:c 350:} 360:}");
	assert_keeps(TREE, "-H a;b", "100:main 130:c 140:} 210:c 220:} 320:c 350:} 400:}");
	assert_keeps(TREE, "-C b", "100:main 110:a 120:b 200:} 300:} 310:b 360:} 400:}");
}

static void test_depth_counts_from_the_outermost_match(void **state)
{
	(void)state;
	assert_keeps(RECURSION, "-D 2", "100:main 110:f 180:} 200:}");
	assert_keeps(RECURSION, "-D 2 -F f", "110:f 120:f 170:} 180:}");
	assert_keeps(RECURSION, "-T f@depth=1", "100:main 110:f 180:} 200:}");
	assert_keeps(RECURSION, "-D 1 -F f -F g", "110:f 140:g 150:} 180:}");
	assert_keeps(RECURSION, "-D 2 -H f", "100:main 140:g 150:} 200:}");
}

static void test_time(void **state)
{
	(void)state;
	assert_keeps(TREE, "-t 80ns", "100:main 110:a 120:b 200:} 300:} 400:}");
	assert_keeps(TREE, "-t 20ns -C c", "100:main 310:b 320:c 350:} 360:} 400:}");
	assert_keeps(TREE, "-t 1s -T a@trace", "100:main 110:a 300:} 400:}");
	assert_keeps(TREE, "-t 1s -T b@time=60ns", "100:main 110:a 120:b 200:} 300:} 400:}");
}

static void test_range_clips_the_calls_that_cross_it(void **state)
{
	const char *clipped = "210:main/b 210:a/b 210:c 220:} 250:}/lb 250:}/lb";

	(void)state;
	assert_keeps(TREE, "-r 110ns~150ns", clipped);
	assert_keeps(TREE, "-r 0.00000021~0.00000025", clipped);
	assert_keeps("100:main 110:a | 120:} 130:b | 300:} | 400:}", "-F b -r 100ns~150ns",
		     "200:b/b 250:}/lb");
	assert_keeps(TREE, "-r 1s~", "");
}

static void test_switches_act_on_all_threads(void **state)
{
	struct trace_builder *builder = builder_create();

	(void)state;
	builder_thread(builder, 1, "one");
	builder_script(builder, "100:main 200:x 210:} 300:y 310:} 400:}");
	builder_thread(builder, 2, "two");
	builder_script(builder, "150:a 160:} 250:b 350:} 360:c 370:}");
	assert_reads(builder, "--trace=off -T x@trace_on -T y@trace_off",
		     "200:x 210:} 250:b 350:}");
	assert_reads(builder, "-T y@finish --tid 2", "150:a 160:} 250:b 300:}/f");
	builder_destroy(builder);
}

static void test_size_location_and_library_calls(void **state)
{
	struct trace_builder *builder = builder_create();
	const struct trace_function functions[] = {
		{.symbol = "main", .size = 100, .file = "/src/app/main.c"},
		{.symbol = "small", .size = 10, .file = "/src/lib/small.c"},
		{.symbol = "puts", .is_library_call = true},
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		builder_add_function(builder, &functions[i]);
	builder_script(builder, "100:main 110:small 120:puts 130:} 140:} 150:}");
	assert_reads(builder, "-Z 11", "100:main 150:}");
	assert_reads(builder, "-L lib", "110:small 140:}");
	assert_reads(builder, "-L small.c@hide", "100:main 120:puts 130:} 150:}");
	assert_reads(builder, "--no-libcall", "100:main 110:small 140:} 150:}");
	assert_reads(builder, "-F .@plt", "120:puts 130:}");
	builder_destroy(builder);
}

static void test_gaps_and_pauses_survive_every_filter(void **state)
{
	(void)state;
	assert_keeps("100:main 110:a 120:#1,7 130:#0,10 140:} 150:}", "-N a --no-event",
		     "100:main 120:#1,7 130:#0,10/n 150:}");
	assert_keeps("100:main 120:#1,7 150:}", "-t 1s", "120:#1,7");
}

struct tally {
	size_t events;
	uint64_t last_self;
};

static bool add_to_tally(void *context, const struct batch *batch)
{
	struct tally *tally = context;

	tally->events += batch->count;
	if (batch->count)
		tally->last_self = batch->events[batch->count - 1].self;
	return true;
}

static void test_suspensions_do_not_pile_up_behind_a_held_call(void **state)
{
	enum {
		YIELDS = 20000
	};
	struct trace_builder *builder = builder_create();
	struct reading reading;
	struct tally tally = {0};
	uint64_t now = 100;

	(void)state;
	builder_enter(builder, now, "main");
	for (int i = 0; i < YIELDS; i++, now += 100) {
		builder_enter(builder, now, "yield");
		builder_event(builder, (struct event){.kind = EVENT_SUSPEND, .time = now + 10});
		builder_event(builder, (struct event){.kind = EVENT_RESUME, .time = now + 80});
		builder_exit(builder, now + 90);
	}
	builder_call(builder, now, now, "rare");
	builder_exit(builder, now);
	reading_init(&reading, builder, "-C rare");
	assert_no_error(reader_by_stream(&reading.reader, add_to_tally, &tally));
	assert_in_range(tally.events, 6, 2000);
	assert_int_equal(tally.last_self, YIELDS * 30);
	reading_deinit(&reading);
	builder_destroy(builder);
}

static void test_applied_rules_leave_only_their_display(void **state)
{
	struct trace_builder *builder = builder_create();
	struct reading reading;

	(void)state;
	builder_script(builder, TREE);
	reading_init(&reading, builder, "-D 1 -T main@notrace,color=red");
	reader_deinit(&reading.reader);
	filter_rules_destroy(reading.rules);
	reading.options.filter.already_applied = true;
	assert_no_error(filter_rules_create(&reading.options.filter, &reading.rules));
	assert_no_error(reader_init(&reading.reader, builder->trace, reading.rules));
	assert_script(&reading.reader, TREE);
	assert_int_equal(filter_display(reading.reader.filter, 0).color, TRIGGER_COLOR_RED);
	reading_deinit(&reading);
	builder_destroy(builder);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_choosing_by_name),
		cmocka_unit_test(test_depth_counts_from_the_outermost_match),
		cmocka_unit_test(test_time),
		cmocka_unit_test(test_range_clips_the_calls_that_cross_it),
		cmocka_unit_test(test_switches_act_on_all_threads),
		cmocka_unit_test(test_size_location_and_library_calls),
		cmocka_unit_test(test_gaps_and_pauses_survive_every_filter),
		cmocka_unit_test(test_suspensions_do_not_pile_up_behind_a_held_call),
		cmocka_unit_test(test_applied_rules_leave_only_their_display),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
