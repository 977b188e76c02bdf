#include "tests/unit/view_fixture.h"

#define TWO_CALLERS                                                                 \
	"1000:main 2000:a 3000:leaf 6000:} 7000:} 8000:b 9000:leaf 9500:} 10000:} " \
	"11000:a 12000:leaf 14000:} 15000:} 21000:}"

static void test_raw_records(void **state)
{
	builder_script(*state, "1000000050:main 1000000060:jump 1000000070:}/u 1000000080:#1,7 "
			       "2000000000:}");
	assert_view_has(*state, "dump", "1.000000050    100: [entry] main(");
	assert_view_has(*state, "dump",
			") depth: 1 (unwound)\n"
			"1.000000080    100: [event] 7 events are missing\n"
			"2.000000000    100: [exit ] main(");
}

static void test_weights_are_no_note(void **state)
{
	struct weights weights = {.instructions = 5, .branches = 1};
	uint32_t function = builder_function(*state, "main");

	builder_enter(*state, 1000, "main");
	builder_event(*state, (struct event){.time = 2000,
					     .kind = EVENT_EXIT,
					     .function = function,
					     .flags = EVENT_WEIGHTED,
					     .payload = (const uint8_t *)&weights});
	AUTO_FREE char *raw = view_output(*state, "dump");

	assert_null(strstr(raw, "()"));
	assert_view_has(*state, "dump --chrome", "\"name\":\"main\"}\n]");
}

static void test_chrome_times_keep_every_digit(void **state)
{
	builder_script(*state, "50:a 999990:} 1000000:b 1000010:}/u 5000002030:a 5001000000:}");
	assert_view_has(
		*state, "dump --chrome",
		"{\"ts\":   0.050,\"ph\":\"B\",\"pid\":100,\"tid\":100,\"name\":\"a\"},\n"
		"{\"ts\": 999.990,\"ph\":\"E\",\"pid\":100,\"tid\":100,\"name\":\"a\"},\n"
		"{\"ts\":1000.000,\"ph\":\"B\",\"pid\":100,\"tid\":100,\"name\":\"b\"},\n"
		"{\"ts\":1000.010,\"ph\":\"E\",\"pid\":100,\"tid\":100,\"name\":\"b\","
		"\"args\":{\"note\":\"unwound\"}},\n"
		"{\"ts\":5000002.030,\"ph\":\"B\",\"pid\":100,\"tid\":100,\"name\":\"a\"},\n"
		"{\"ts\":5001000.000,\"ph\":\"E\",\"pid\":100,\"tid\":100,\"name\":\"a\"}\n]");
}

static void add_fiber(struct trace_builder *builder)
{
	builder_script(builder, "1000:main 2000:- 3000:+0 7000:- 9000:+0 10000:}");
	builder_fiber(builder, 0);
	builder_script(builder, "2000:task 3000:- 7000:+0 9000:}");
}

static void test_chrome_gives_a_fiber_its_own_track(void **state)
{
	add_fiber(*state);
	assert_view_has(*state, "dump --chrome", "\"tid\":10000001,\"name\":\"task\"");
	assert_view_has(*state, "dump --chrome", " fiber 1\"}}");
}

static void test_flames_leave_out_suspended_time(void **state)
{
	add_fiber(*state);
	assert_view(*state, "dump --flame-graph", "main 6\ntask 3\n");
	assert_view_has(*state, "dump --format=svg", "<title>task\n3.000 us, 33.33%, 1 call<");
}

static void test_folded_stacks_lose_no_sample(void **state)
{
	builder_script(*state, TWO_CALLERS);
	assert_view(*state, "dump --flame-graph", "main 9\nmain;a 4\nmain;a;leaf 5\nmain;b 2\n");
	assert_view(*state, "dump --format=flame-graph --sample-time 4us",
		    "main 3\nmain;a 1\nmain;a;leaf 1\n");
	assert_view(*state, "dump --flame-graph -F b --sample-time 100ns", "b 15\nb;leaf 5\n");
}

static void test_long_traces_get_longer_samples(void **state)
{
	builder_script(*state, "0:main 20000000000:}");
	assert_view(*state, "dump --flame-graph", "main 200000\n");
}

static void test_diagrams_sum_each_pair_once(void **state)
{
	builder_script(*state, "10:main 20:a 30:a 40:a 50:} 60:} 70:} 80:a 90:} 100:}");
	assert_view_has(*state, "dump --graphviz",
			"digraph \"program\" {\n"
			"    \"program\" -> \"main\" [xlabel = \"1\"]\n"
			"    \"main\" -> \"a\" [xlabel = \"2\"]\n"
			"    \"a\" -> \"a\" [xlabel = \"2\"]\n"
			"}\n");
	assert_view(*state, "dump --mermaid",
		    "flowchart TB\n"
		    "  n0[\"program\"];\n"
		    "  n0[\"program\"] -->|1| n1[\"main\"];\n"
		    "  n1[\"main\"] -->|2| n2[\"a\"];\n"
		    "  n2[\"a\"] -->|2| n2[\"a\"];\n");
}

static void test_a_function_may_be_named_like_the_program(void **state)
{
	builder_script(*state, "10:program 20:}");
	assert_view_has(*state, "dump --graphviz", "\"program (program)\" -> \"program\" [");
}

static void test_svg_puts_the_widest_first(void **state)
{
	builder_script(*state, "0:main 0:short 1000:} 1000:long 4000:} 4000:}");
	assert_view_has(*state, "dump --format=svg",
			"long\n3.000 us, 75.00%, 1 call</title>"
			"<rect x=\"10.0000\" y=\"56\" width=\"885.0000\"");
	assert_view_has(*state, "dump --format=svg",
			"short\n1.000 us, 25.00%, 1 call</title>"
			"<rect x=\"895.0000\" y=\"56\" width=\"295.0000\"");
}

static void test_pictures_say_what_they_leave_out(void **state)
{
	builder_deep_stack(*state, 100000);
	assert_view_has(*state, "dump --format=svg", "too narrow or over 1000 deep");
	assert_view_has(*state, "dump --graphviz", "\"descend\" [xlabel = \"99999\"]");

	AUTO_FREE char *page = view_output(*state, "html");

	assert_non_null(strstr(page, "\"mergedPaths\":50001,"));
	assert_non_null(strstr(page, "\"deepCalls\":198001,"));
}

static void test_losses_go_with_the_export(void **state)
{
	struct trace_builder *builder = *state;
	const char *lines[] = {"dump --chrome", "dump --format=svg", "html"};

	builder_script(builder, "10:main 20:}");
	builder->status.losses[LOSS_CALLS] = 3;
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		assert_view_has(builder, lines[i], "3 calls could not be recorded");
}

static void test_a_trace_without_threads(void **state)
{
	assert_view_has(*state, "dump", "events        = 0\n");
	assert_view_has(*state, "dump --chrome", "{\"traceEvents\":[\n]");
	assert_view(*state, "dump --flame-graph", "");
	assert_view_has(*state, "dump --graphviz", "{\n}\n");
	assert_view_has(*state, "dump --mermaid", "flowchart TB\n");
	assert_view_has(*state, "dump --format=svg", "no time in any call");
	assert_view_has(*state, "html", "\"functions\":[],");
}

static void test_unknown_formats_are_refused(void **state)
{
	assert_view_refuses(*state, "dump --format=pdf", "flame-graph");
	assert_view_refuses(*state, "html --chrome", "chrome");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		VIEW_TEST(test_raw_records),
		VIEW_TEST(test_weights_are_no_note),
		VIEW_TEST(test_chrome_times_keep_every_digit),
		VIEW_TEST(test_chrome_gives_a_fiber_its_own_track),
		VIEW_TEST(test_flames_leave_out_suspended_time),
		VIEW_TEST(test_folded_stacks_lose_no_sample),
		VIEW_TEST(test_long_traces_get_longer_samples),
		VIEW_TEST(test_diagrams_sum_each_pair_once),
		VIEW_TEST(test_a_function_may_be_named_like_the_program),
		VIEW_TEST(test_svg_puts_the_widest_first),
		VIEW_TEST(test_pictures_say_what_they_leave_out),
		VIEW_TEST(test_losses_go_with_the_export),
		VIEW_TEST(test_a_trace_without_threads),
		VIEW_TEST(test_unknown_formats_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
