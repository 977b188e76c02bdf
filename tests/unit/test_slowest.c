#include "tests/unit/view_fixture.h"

/* Ten queries of 1 us, of which the fourth scans twice and the eighth sorts. */
static void add_queries(struct trace_builder *builder)
{
	builder_thread(builder, 100, "db");
	builder_enter(builder, 1000, "main");
	for (uint64_t i = 1; i <= 10; i++) {
		uint64_t time = 100000 * i;
		uint64_t extra = i == 4 ? 9000 : i == 8 ? 4000 : 0;

		builder_enter(builder, time, "query");
		builder_call(builder, time + 100, time + 300, "parse");
		builder_call(builder, time + 400, time + 900, "scan");
		builder_flush(builder);
		if (extra)
			builder_call(builder, time + 900, time + 900 + extra,
				     i == 4 ? "scan" : "sort");
		builder_exit(builder, time + 1000 + extra);
	}
	builder_exit(builder, 2000000);
}

static void test_names_what_took_longer_than_usual(void **state)
{
	add_queries(*state);
	assert_view_has(*state, "slowest -n 2 query",
			"# The slowest 2 of 10 calls of query\n"
			"\n"
			"#1  10.000 us  query();\n"
			"  thread:  100 (db)\n"
			"  time:    0.000400000 (399.000 us after the start)\n"
			"  path:    main > query\n");
	assert_view_has(*state, "slowest -n 2 query",
			" --tid 100 -F query -r 0.000400000~0.000410000\n"
			"        TIME     TYPICAL       CALLS     TYPICAL  FUNCTION\n"
			"   10.000 us    1.000 us           1         1.0  query\n"
			"    9.500 us    0.500 us           2         1.0    scan\n"
			"\n"
			"#2  5.000 us  query();\n");
	assert_view_has(*state, "slowest -n 2 query",
			"    4.000 us    0.000 us           1         0.0    sort\n");
}

static void test_only_call_shows_where_its_time_went(void **state)
{
	add_queries(*state);
	assert_view_has(*state, "slowest -F query -N parse -n 1",
			"of 22 calls\n\n#1  10.000 us  query");
	assert_view_has(*state, "slowest sort",
			"        TIME       CALLS  FUNCTION\n"
			"    4.000 us           1  sort\n");
}

static void test_usual_call_shows_where_its_time_went(void **state)
{
	add_queries(*state);
	assert_view_has(*state, "slowest -n 3 query",
			"    1.000 us    1.000 us           1         1.0  query\n"
			"    0.500 us    0.500 us           1         1.0    scan\n"
			"    0.200 us    0.200 us           1         1.0    parse\n");
}

/* Runs the first replay command that slowest suggests. Its words must need no quoting. */
static void assert_suggested_replay(struct trace_builder *builder, const char *line,
				    const char *expected)
{
	AUTO_FREE char *out = view_output(builder, line);
	const char *command = strstr(out, "ftr replay");

	assert_non_null(command);
	command += strlen("ftr ");

	AUTO_FREE char *replay = xasprintf("%.*s -f none", (int)strcspn(command, "\n"), command);

	assert_view(builder, replay, expected);
}

static void test_replay_command_shows_just_that_call(void **state)
{
	add_queries(*state);
	builder_thread(*state, 101, "other");
	builder_script(*state, "401000:query 402000:}");
	assert_suggested_replay(*state, "slowest query",
				"query() {\n  parse();\n  scan();\n  scan();\n} /* query */\n");
}

static void test_replay_command_leaves_out_neighbours_of_the_same_tick(void **state)
{
	builder_script(*state,
		       "10:main 20:f 30:g 40:}/u 40:}/u 40:f 50:h 60:} 500:} 500:f 510:g 510:} "
		       "520:} 600:}");
	assert_suggested_replay(*state, "slowest f", "f() {\n  h();\n} /* f */\n");
}

static void test_pattern_is_quoted(void **state)
{
	builder_call(*state, 10, 20, "f.part.0");
	assert_view_has(*state, "slowest", " -F '^f\\.part\\.0$' -r ");
}

static void test_inherited_frames_are_not_calls(void **state)
{
	builder_script(*state, "10:main/i 20:f 30:} 900:}");
	assert_view_has(*state, "slowest", "# The slowest 1 of 1 call\n\n#1  0.010 us  f();\n");
}

static void test_deep_stack(void **state)
{
	builder_deep_stack(*state, 100000);
	assert_view_has(*state, "slowest -n 2", "#2  3.999 ms  descend();\n");
	assert_view_has(*state, "slowest -n 1 -r 0.002999980~ step", " more] > descend > ");
}

static void test_empty_trace(void **state)
{
	assert_view(*state, "slowest", "# The slowest 0 of 0 calls\n");
	assert_view_refuses(*state, "slowest main", "no function 'main'");
}

/* Enough events for the reader to cut the stream into parts, on a machine with several cores. */
static void test_a_call_that_spans_parts_stays_whole(void **state)
{
	builder_script(*state, "1000:parent/i 1000:main 1000:f 1010:} 1010:outer");
	for (uint64_t i = 0; i < 600000; i++)
		builder_call(*state, 2000 + 100 * i, 2020 + 100 * i + (i == 500000 ? 50 : 0), "f");
	builder_script(*state, "61001010:}/u 62001000:} 62001000:}");

	AUTO_FREE char *all = view_output(*state, "slowest -n 4");

	assert_non_null(strstr(all, "# The slowest 4 of 600003 calls\n\n#1  62.000 ms  main();"));
	assert_non_null(strstr(all, "#2  61.000 ms  outer(); /* unwound */"));
	assert_non_null(strstr(all, "#3  0.070 us  f();"));
	assert_non_null(
		strstr(all, "(50.001 ms after the start)\n  path:    parent > main > outer > f\n"));
	assert_non_null(strstr(all, "#4  0.020 us  f();"));
	assert_non_null(strstr(all, "(1.000 us after the start)"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		VIEW_TEST(test_names_what_took_longer_than_usual),
		VIEW_TEST(test_only_call_shows_where_its_time_went),
		VIEW_TEST(test_usual_call_shows_where_its_time_went),
		VIEW_TEST(test_replay_command_shows_just_that_call),
		VIEW_TEST(test_replay_command_leaves_out_neighbours_of_the_same_tick),
		VIEW_TEST(test_pattern_is_quoted),
		VIEW_TEST(test_inherited_frames_are_not_calls),
		VIEW_TEST(test_deep_stack),
		VIEW_TEST(test_a_call_that_spans_parts_stays_whole),
		VIEW_TEST(test_empty_trace),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
