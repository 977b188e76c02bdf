#include <signal.h>

#include "tests/unit/view_fixture.h"

static void test_facts_go_to_their_sections(void **state)
{
	struct trace_builder *builder = *state;

	trace_writer_add_fact(builder->writer, &(struct trace_fact){"process", "max rss", "1 KB"});
	trace_writer_add_fact(builder->writer, &(struct trace_fact){"system", "cmdline", "a\nb"});
	builder_thread(builder, 100, "one");
	builder_script(builder, "100:main 300:}");
	assert_view_has(builder, "info",
			"# system information\n"
			"# ==================\n"
			"# cmdline             : a\\nb\n"
			"#\n"
			"# process information\n"
			"# ===================\n"
			"# number of tasks     : 1\n"
			"# task list           : 100(one)\n"
			"# exe image           : /bin/program\n"
			"# exit status         : exited with code: 0\n"
			"# max rss             : 1 KB\n");
	assert_view_has(builder, "info",
			"# time span           : 0.200 us\n"
			"# events              : 2\n");
	assert_view_has(builder, "info", "# losses              : none\n");
}

static void test_status_and_losses(void **state)
{
	struct trace_builder *builder = *state;

	builder->status.wait_status = SIGSEGV;
	builder->status.losses[LOSS_CALLS] = 7;
	builder->status.waits = 3;
	builder->status.wait_time = 1500;
	assert_view_has(builder, "info", "terminated by signal: 11");
	assert_view_has(builder, "info",
			"# pauses by ftr       : 3 (1.500 us)\n"
			"# losses              : 7 calls could not be recorded\n");
}

static void test_symbols_are_in_address_order(void **state)
{
	builder_add_function(*state,
			     &(struct trace_function){.symbol = "b", .offset = 32, .size = 5});
	builder_add_function(*state,
			     &(struct trace_function){.symbol = "a", .offset = 16, .size = 9});
	assert_view(*state, "info --symbols",
		    "Symbols of program\n"
		    "==================\n"
		    "[ 0] 0x10: a (size: 9)\n"
		    "[ 1] 0x20: b (size: 5)\n");
}

static void test_empty_trace(void **state)
{
	assert_view_has(*state, "info", "# number of tasks     : 0\n");
	assert_view(*state, "info --symbols", "");
	assert_view_has(*state, "info --task", "DATA SIZE\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		VIEW_TEST(test_facts_go_to_their_sections),
		VIEW_TEST(test_status_and_losses),
		VIEW_TEST(test_symbols_are_in_address_order),
		VIEW_TEST(test_empty_trace),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
