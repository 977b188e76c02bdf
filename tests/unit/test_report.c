#include "tests/unit/view_fixture.h"
#include "utils/analysis/histogram.h"

#define NESTED "1000:main 1100:f 1200:g 1250:} 1400:} 1500:g 1520:} 3000:}"

static void test_default_layout(void **state)
{
	builder_script(*state, NESTED);
	assert_view(*state, "report",
		    "  Total time   Self time       Calls  Function\n"
		    "  ==========  ==========  ==========  ====================\n"
		    "    2.000 us    1.680 us           1  main\n"
		    "    0.300 us    0.250 us           1  f\n"
		    "    0.070 us    0.070 us           2  g\n");
}

static void test_sort_keys(void **state)
{
	builder_script(*state, NESTED);
	assert_view(*state, "report --format=csv -f none -s func", "name\nf\ng\nmain\n");
	assert_view(*state, "report --format=csv -f none -s call,self", "name\ng\nmain\nf\n");
	assert_view(*state, "report --format=csv -f none -s p99", "name\nmain\nf\ng\n");
}

static void test_recursion_counts_once_in_total(void **state)
{
	builder_script(*state, "100:f 110:g 120:f 150:} 160:} 200:}");
	assert_view(*state, "report --format=csv", "total,self,call,name\n100,80,2,f\n50,20,1,g\n");
}

static void test_inherited_frames_are_not_calls(void **state)
{
	builder_script(*state, "100:main 200:}");
	builder_thread(*state, 101, "child");
	builder_script(*state, "150:main/i 160:}");
	assert_view(*state, "report --format=csv -f total,call,min",
		    "total,total-min,call,name\n110,100,1,main\n");
}

static void test_suspended_time_is_not_self_time(void **state)
{
	builder_script(*state, "100:main 110:- 170:+0 200:}");
	builder_fiber(*state, 0);
	builder_script(*state, "110:+0 120:task 170:}");
	assert_view(*state, "report --format=csv",
		    "total,self,call,name\n100,40,1,main\n50,50,1,task\n");
	assert_view_has(*state, "report --format=csv --task",
			"total,self,tid,func,name\n100,90,100,2,");
}

static void test_true_standard_deviation(void **state)
{
	static const uint64_t durations[] = {200, 400, 400, 400, 500, 500, 700, 900};

	for (size_t i = 0; i < ARRAY_SIZE(durations); i++)
		builder_call(*state, 1000 * (i + 1), 1000 * (i + 1) + durations[i], "f");
	assert_view(*state, "report --avg-total",
		    "   Total avg   Total min   Total max  Total stdv  Function\n"
		    "  ==========  ==========  ==========  ==========  ====================\n"
		    "    0.500 us    0.200 us    0.900 us      40.00%  f\n");
	assert_view(*state, "report --format=json -f stddev,total-max-ts",
		    "{\"unit\": \"ns\", \"functions\": [\n"
		    "  {\"total-stddev\": 200, \"total-max-ts\": 8000, \"name\": \"f\"}\n"
		    "]}\n");
}

static void test_avg_self_sorts_by_self(void **state)
{
	builder_script(*state, "100:outer 110:inner 190:} 200:}");
	assert_view(*state, "report --avg-self -s max -f none --format=csv",
		    "name\ninner\nouter\n");
}

static void test_percentiles(void **state)
{
	for (uint64_t i = 1; i <= 100; i++)
		builder_call(*state, 1000 * i,
			     1000 * i + (i <= 50   ? 20
					 : i <= 90 ? 50
					 : i < 100 ? 120
						   : 900),
			     "f");
	assert_view(*state, "report --format=csv -f p50,p90,p99,max",
		    "total-max,p50,p90,p99,name\n900,20,50,120,f\n");
}

static void test_percentiles_keep_their_stated_error(void **state)
{
	(void)state;
	for (uint64_t value = 1; value < UINT64_MAX / 4; value += value / 37 + 1) {
		struct histogram histogram = {0};

		histogram_add(&histogram, value);
		assert_in_range(histogram_value_at(&histogram, 1), value - value / 125,
				value + value / 125);
		histogram_deinit(&histogram);
	}
}

static void test_histogram(void **state)
{
	builder_script(*state, "1000:f 1020:} 2000:f 2020:} 3000:f 3070:}");
	assert_view(*state, "report --histogram f",
		    "# Total time of 3 calls of f\n"
		    "# min 0.020 us, p50 0.020 us, p90 0.070 us, p99 0.070 us, max 0.070 us, "
		    "avg 0.036 us\n"
		    "        From       Below       Calls\n"
		    "  ==========  ==========  ==========\n"
		    "    0.016 us    0.032 us           2  "
		    "##################################################\n"
		    "    0.032 us    0.048 us           0\n"
		    "    0.048 us    0.064 us           0\n"
		    "    0.064 us    0.080 us           1  #########################\n");
	assert_view_has(*state, "report --histogram f --format=csv", "from,below,call\n16,32,2\n");
}

static void test_tasks(void **state)
{
	builder_thread(*state, 100, "one");
	builder_script(*state, "100:a 150:} 200:a 210:}");
	builder_thread(*state, 1234567, "two");
	builder_script(*state, "100:b 400:}");
	assert_view(*state, "report --task",
		    "  Total time   Self time      TID   Num funcs  Task name\n"
		    "  ==========  ==========  =======  ==========  ====================\n"
		    "    0.300 us    0.300 us  1234567           1  two\n"
		    "    0.060 us    0.060 us      100           2  one\n");
}

static void assert_diff(struct trace_builder *base, const char *options, const char *expected)
{
	struct trace_builder *other = builder_create();
	AUTO_FREE char *line = xasprintf("report --diff %s %s", other->directory, options);

	builder_script(other, "0:big 800:} 1000:small 1200:} 2000:added 2010:}");
	builder_finish(other);
	assert_view_has(base, line, expected);
	builder_destroy(other);
}

static void test_diff_policies(void **state)
{
	builder_script(*state, "0:big 1000:} 1000:small 1100:} 2000:gone 2050:}");
	assert_diff(*state, "-f total,call",
		    "    Total time         Calls   Function\n"
		    "   ===========   ===========   ====================\n"
		    "     -0.200 us            +0   big\n"
		    "     +0.100 us            +0   small\n"
		    "     -0.050 us            -1   gone\n"
		    "     +0.010 us            +1   added\n");
	assert_diff(*state, "-f total --diff-policy full,percent",
		    "     0.000 us    0.010 us          new   added\n"
		    "     0.050 us    0.000 us     -100.00%   gone\n"
		    "     0.100 us    0.200 us     +100.00%   small\n"
		    "     1.000 us    0.800 us      -20.00%   big\n");
	assert_diff(*state, "-f total --diff-policy no-abs --format=csv",
		    "total-base,total-other,total-diff,name\n"
		    "100,200,100,small\n0,10,10,added\n50,0,-50,gone\n1000,800,-200,big\n");
	assert_diff(*state, "-f none --sort-column 1 --format=csv", "big\nsmall\nadded\ngone\n");
}

static void test_names_stay_text(void **state)
{
	builder_call(*state, 10, 20, "=f(\"a\",\n\xff)");
	assert_view(*state, "report -f none --format=csv", "name\n\"'=f(\"\"a\"\",\\n\\xff)\"\n");
	assert_view_has(*state, "report -f none --format=json",
			"{\"name\": \"=f(\\\"a\\\",\\\\n\\\\xff)\"}");
}

/* Enough events for the reader to cut the stream into parts, on a machine with several cores. */
static void test_sums_do_not_depend_on_the_cores(void **state)
{
	builder_deep_stack(*state, 300000);
	assert_view(*state, "report --format=csv",
		    "total,self,call,name\n11999990,8999990,300000,descend\n"
		    "3000000,3000000,300000,step\n");
}

static void test_calls_that_span_parts_stay_whole(void **state)
{
	uint64_t time = 1000;

	builder_script(*state, "1000:parent/i 1000:main");
	for (size_t i = 0; i < 600000; i++, time += 100)
		builder_call(*state, time, time + (i < 300000 ? 20 : 60), "f");
	builder_script(*state, "60001000:} 60001000:}");
	assert_view(*state, "report --format=csv -f min,max,self-max,stddev,p50,p90,total-max-ts",
		    "total-min,total-max,self-max,total-stddev,p50,p90,total-max-ts,name\n"
		    "60000000,60000000,36000000,0,60000000,60000000,1000,main\n"
		    ",,,,,,,parent\n"
		    "20,60,60,20,20,60,30001000,f\n");
	assert_view_has(*state, "report --format=csv --task", "\n60000000,60000000,100,600001,");
}

static void test_empty_trace(void **state)
{
	assert_view(*state, "report --format=csv --task", "total,self,tid,func,name\n");
	assert_view(*state, "report --format=json -f all",
		    "{\"unit\": \"ns\", \"functions\": []}\n");
	assert_view_has(*state, "report", "Function\n");
	assert_diff(*state, "-f call", "+1   added\n");
}

static void test_bad_requests(void **state)
{
	builder_script(*state, NESTED);
	assert_view_refuses(*state, "report -s speed", "no sort key 'speed'");
	assert_view_refuses(*state, "report --format=xml", "normal, csv or json");
	assert_view_refuses(*state, "report --diff-policy=wide", "no diff policy 'wide'");
	assert_view_refuses(*state, "report --histogram mian", "did you mean main?");
	assert_view_refuses(*state, "report --histogram g -N g", "no call of 'g'");
	assert_view_refuses(*state, "report --histogram g --task", "does not go with --task");
}

static void test_estimated_ends_are_named(void **state)
{
	const char *all =
		"the times rest on estimated ends for 5 calls: b (2), a (1), c (1) and 1 more";

	builder_script(*state, "10:forked/i 20:a 30:}/e 40:b 50:}/e 60:b 70:}/e 80:b 90:} 100:c "
			       "110:}/e 120:d 130:}/e 140:lost 150:#1,4 150:}/e 200:}/e");
	assert_view_warns(*state, "report --format=json", all);
	assert_view_warns(*state, "graph", all);
	assert_view_warns(*state, "slowest", all);
	assert_view_warns(*state, "report -F a",
			  "the times rest on estimated ends for 1 call: a (1)");
	assert_view_warns(*state, "report -F lost", NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		VIEW_TEST(test_default_layout),
		VIEW_TEST(test_sort_keys),
		VIEW_TEST(test_recursion_counts_once_in_total),
		VIEW_TEST(test_inherited_frames_are_not_calls),
		VIEW_TEST(test_suspended_time_is_not_self_time),
		VIEW_TEST(test_true_standard_deviation),
		VIEW_TEST(test_avg_self_sorts_by_self),
		VIEW_TEST(test_percentiles),
		VIEW_TEST(test_percentiles_keep_their_stated_error),
		VIEW_TEST(test_histogram),
		VIEW_TEST(test_tasks),
		VIEW_TEST(test_diff_policies),
		VIEW_TEST(test_names_stay_text),
		VIEW_TEST(test_sums_do_not_depend_on_the_cores),
		VIEW_TEST(test_calls_that_span_parts_stay_whole),
		VIEW_TEST(test_empty_trace),
		VIEW_TEST(test_bad_requests),
		VIEW_TEST(test_estimated_ends_are_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
