#include "tests/unit/view_fixture.h"

#define BRANCHED                                                                             \
	"1000:main 1100:a 1110:leaf 1120:} 1130:tiny 1140:} 1200:} 1300:b 1400:c 1500:leaf " \
	"1800:} 1810:} 1900:} 1910:a 1920:leaf 1930:} 1940:} 2000:}"

static void test_default_layout(void **state)
{
	builder_script(*state, BRANCHED);
	assert_view(*state, "graph",
		    "# Function Call Graph for 'program'\n"
		    "========== FUNCTION CALL GRAPH ==========\n"
		    "# TOTAL TIME   FUNCTION\n"
		    "    1.000 us : (1) program\n"
		    "    1.000 us : (1) main\n"
		    "    0.130 us :  +-(2) a\n"
		    "    0.020 us :  |  +-(2) leaf\n"
		    "             :  |  | \n"
		    "    0.010 us :  |  +-(1) tiny\n"
		    "             :  | \n"
		    "    0.600 us :  +-(1) b\n"
		    "    0.410 us :    (1) c\n"
		    "    0.300 us :    (1) leaf\n"
		    "\n");
}

static void test_hottest_first_without_the_minor(void **state)
{
	builder_script(*state, BRANCHED);
	assert_view_has(*state, "graph -s total --min-percent 5",
			"    0.600 us :  +-(1) b\n"
			"    0.410 us :  | (1) c\n"
			"    0.300 us :  | (1) leaf\n"
			"             :  | \n"
			"    0.130 us :  +-(2) a\n"
			"    0.030 us :    (3) [2 functions under 5%]\n");
	assert_view_has(*state, "graph -f none --min-percent 50",
			"(1) main\n"
			" +-(1) b\n"
			" | (1) [1 function under 50%]\n"
			" | \n"
			" +-(2) [1 function under 50%]\n");
}

static void test_fields(void **state)
{
	builder_script(*state, BRANCHED);
	assert_view_has(*state, "graph -f self,total-avg,total-min,total-max a",
			"#  SELF TIME   TOTAL AVG   TOTAL MIN   TOTAL MAX   FUNCTION\n"
			"    0.100 us    0.065 us    0.030 us    0.100 us : (2) a\n");
}

static void test_function_has_backtraces(void **state)
{
	builder_add_function(*state, &(struct trace_function){.symbol = "main", .offset = 0x10});
	builder_add_function(*state, &(struct trace_function){.symbol = "f", .offset = 0x20});
	builder_script(*state, "100:f 110:} 200:main 210:f 220:f 230:} 250:} 300:}");
	assert_view(*state, "graph f",
		    "# Function Call Graph for 'f'\n"
		    "=============== BACKTRACE ===============\n"
		    " backtrace #0: hit 1, time   0.040 us\n"
		    "   [0] main (0x10)\n"
		    "   [1] f (0x20)\n"
		    "\n"
		    " backtrace #1: hit 1, time   0.010 us\n"
		    "   [0] f (0x20)\n"
		    "\n"
		    "========== FUNCTION CALL GRAPH ==========\n"
		    "# TOTAL TIME   FUNCTION\n"
		    "    0.050 us : (2) f\n"
		    "    0.010 us : (1) f\n"
		    "\n");
	assert_view_has(*state, "graph --min-percent 30 f",
			"\n 1 more under 30%: hit 1, time   0.010 us\n");
}

static void test_callers(void **state)
{
	builder_script(*state, BRANCHED);
	assert_view_has(*state, "graph --callers leaf",
			"    0.320 us : (3) leaf\n"
			"    0.300 us :  +-(1) c\n"
			"    0.300 us :  | (1) b\n"
			"    0.300 us :  | (1) main\n"
			"             :  | \n"
			"    0.020 us :  +-(2) a\n"
			"    0.020 us :    (2) main\n");
}

static void test_callers_count_a_recursion_once(void **state)
{
	builder_script(*state, "100:main 110:f 120:f 150:} 200:} 210:}");
	assert_view_has(*state, "graph --callers f",
			"    0.090 us : (2) f\n"
			"    0.060 us :  +-(1) main\n"
			"             :  | \n"
			"    0.030 us :  +-(1) f\n");
}

static void test_fibers_and_forks(void **state)
{
	builder_script(*state, "100:main 110:- 170:+0 200:}");
	builder_fiber(*state, 0);
	builder_script(*state, "110:+0 120:task 170:}");
	builder_thread(*state, 101, "child");
	builder_script(*state, "180:main/i 190:f 200:} 210:}");
	assert_view_has(*state, "graph -f none", " +-(1) main\n | (1) f\n | \n +-(1) task\n");
}

static void add_task(struct trace_builder *builder, struct trace_thread thread)
{
	thread.program = NO_ID;
	trace_writer_add_thread(builder->writer, &thread);
}

static void test_task_tree(void **state)
{
	builder_thread(*state, 100, "shell");
	builder_script(*state, "100:main 200:}");
	add_task(*state, (struct trace_thread){200, 200, 100, .name = "fork", .start_time = 120});
	add_task(*state, (struct trace_thread){200, 200, 100, .name = "exec", .start_time = 130});
	add_task(*state, (struct trace_thread){200, 201, 100, .name = "pool", .start_time = 140});
	add_task(*state, (struct trace_thread){100, 101, 1, .name = "late", .start_time = 150});
	assert_view(*state, "graph --task -f total,tid",
		    "========== TASK GRAPH ==========\n"
		    "# TOTAL TIME     TID     TASK NAME\n"
		    "    0.100 us  [   100] : shell\n"
		    "                       :  |\n"
		    "    0.000 us  [   200] :  +----fork\n"
		    "                       :  |     |\n"
		    "    0.000 us  [   200] :  |     +----exec\n"
		    "    0.000 us  [   201] :  |           +-pool\n"
		    "    0.000 us  [   101] :  +-late\n"
		    "\n");
	assert_view_has(*state, "info --task", "0.000000130  S      [   200]  exec");
}

static void test_deep_stack(void **state)
{
	builder_deep_stack(*state, 100000);
	assert_view_has(*state, "graph -f none", "\n[+99968]     +-(1) step\n");
	assert_view_has(*state, "graph -f none --min-percent 1 step", " 100000 more under 1%");
	assert_view_has(*state, "graph -f none --callers descend", "\n(100000) descend\n");
}

static void test_long_backtrace_keeps_its_inner_end(void **state)
{
	builder_deep_stack(*state, 150);
	assert_view_has(*state, "graph step", "   [0-50] ...\n   [51] descend");
}

/* Enough events for the reader to cut the stream into parts, on a machine with several cores. */
static void test_graph_does_not_depend_on_the_cores(void **state)
{
	uint64_t time = 10;

	builder_enter(*state, time, "main");
	for (size_t i = 0; i < 600000; i++, time += 30)
		builder_call(*state, time + 10, time + 20, i < 500000 ? "early" : "late");
	builder_exit(*state, time);
	assert_view_has(*state, "graph -f total,self",
			"   18.000 ms             : (1) program\n"
			"   18.000 ms   12.000 ms : (1) main\n"
			"    5.000 ms    5.000 ms :  +-(500000) early\n"
			"                         :  | \n"
			"    1.000 ms    1.000 ms :  +-(100000) late\n");
	assert_view_has(*state, "graph -f total-min,self-max",
			"   18.000 ms   12.000 ms : (1) main\n");
}

static void test_empty_trace(void **state)
{
	assert_view_has(*state, "graph -s total --min-percent 1", "    0.000 us : (1) ");
	assert_view_has(*state, "graph --task", "TASK NAME\n\n");
}

static void test_bad_requests(void **state)
{
	builder_script(*state, BRANCHED);
	assert_view_refuses(*state, "graph laef", "did you mean leaf?");
	assert_view_refuses(*state, "graph -D 1 --callers leaf", "no call of 'leaf'");
	assert_view_refuses(*state, "graph --callers leaf main", "one thing at a time");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		VIEW_TEST(test_default_layout),
		VIEW_TEST(test_hottest_first_without_the_minor),
		VIEW_TEST(test_fields),
		VIEW_TEST(test_function_has_backtraces),
		VIEW_TEST(test_callers),
		VIEW_TEST(test_callers_count_a_recursion_once),
		VIEW_TEST(test_fibers_and_forks),
		VIEW_TEST(test_task_tree),
		VIEW_TEST(test_deep_stack),
		VIEW_TEST(test_long_backtrace_keeps_its_inner_end),
		VIEW_TEST(test_graph_does_not_depend_on_the_cores),
		VIEW_TEST(test_empty_trace),
		VIEW_TEST(test_bad_requests),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
