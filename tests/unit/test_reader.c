#include "tests/unit/trace_builder.h"

static int set_up(void **state)
{
	*state = builder_create();
	return 0;
}

static int tear_down(void **state)
{
	builder_destroy(*state);
	return 0;
}

static void every_kind_of_event_reads_back(void **state)
{
	const char *script = "100:main/i 110:a 120:#0,7 130:- 5000:+0 90000000000000:}/u "
			     "90000000000000:#77,0 90000000000010:}/i";

	builder_script(*state, script);
	assert_script(&(struct reader){.trace = builder_open(*state)}, script);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(every_kind_of_event_reads_back, set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
