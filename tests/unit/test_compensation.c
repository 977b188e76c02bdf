#include "tests/unit/view_fixture.h"

#define REPORT "report --compensate --format=csv -s func"
#define HEADING "total,self,call,name\n"
#define NESTED "1000:main 1100:f 1200:g 1250:} 1400:} 1500:g 1550:} 3000:}"

static void state_costs(struct trace_builder *builder, const char *inside, const char *outside)
{
	trace_writer_add_fact(builder->writer,
			      &(struct trace_fact){"recording", "hook cost inside", inside});
	trace_writer_add_fact(builder->writer,
			      &(struct trace_fact){"recording", "hook cost outside", outside});
}

static void test_each_cost_leaves_the_right_call(void **state)
{
	state_costs(*state, "10.0 ns", "20.0 ns");
	builder_script(*state, NESTED);
	assert_view(*state, REPORT, HEADING "260,220,1,f\n80,80,2,g\n1900,1600,1,main\n");
	assert_view_has(*state, "graph --compensate",
			"0.260 us :  +-(1) f\n    0.040 us :  | (1) g\n");
	assert_view_has(*state, "slowest --compensate f", "#1  0.260 us  f();");
	assert_view_has(*state, "report --compensate --task --format=csv", "\n1900,1900,100,4,");
	assert_view(*state, "report --format=csv -s func",
		    HEADING "300,250,1,f\n100,100,2,g\n2000,1650,1,main\n");
}

static void test_timestamps_stay(void **state)
{
	state_costs(*state, "10.0 ns", "20.0 ns");
	builder_script(*state, NESTED);
	assert_view_has(*state, "report --compensate -f max,total-max-ts",
			"0.260 us         0.000001100  f\n");
}

static void test_hidden_calls_cost_too(void **state)
{
	state_costs(*state, "10.0 ns", "20.0 ns");
	builder_script(*state, "1000:main 1100:f 1200:g | 1250:} 1400:} | 1500:g 1550:} 3000:}");
	assert_view(*state, REPORT " -D 1", HEADING "1900,1900,1,main\n");
	assert_view(*state, REPORT " -H f", HEADING "80,80,2,g\n1900,1820,1,main\n");
	assert_view(*state, REPORT " -t 300ns", HEADING "260,260,1,f\n1900,1640,1,main\n");
}

static void test_a_window_bears_only_its_own_costs(void **state)
{
	state_costs(*state, "10.0 ns", "20.0 ns");
	builder_script(*state, "1000:main 1100:f 1200:} 1300:f 1400:} 1500:g 1600:} 1700:f 1800:} "
			       "1900:f 2000:} 3000:}");
	assert_view(*state, REPORT " -r 500ns~700ns -H f", HEADING "90,90,1,g\n170,80,1,main\n");
}

static void test_fractions_add_up(void **state)
{
	state_costs(*state, "9.25 ns", "10.5 ns");
	builder_enter(*state, 1000, "main");
	for (uint64_t i = 1; i <= 1000; i++)
		builder_call(*state, 1000 + 100 * i, 1050 + 100 * i, "f");
	builder_exit(*state, 201000);
	assert_view_has(*state, REPORT, "\n180241,");
}

static void test_times_stop_at_zero(void **state)
{
	state_costs(*state, "500 ns", "0 ns");
	builder_script(*state, "1000:main 2000:f 2020:} 3000:}");
	/* Of f's debt, main bears only what rounding can explain. */
	assert_view(*state, REPORT, HEADING "0,0,1,f\n1470,1470,1,main\n");
}

static void test_waits_are_taken_out_and_suspensions_stay(void **state)
{
	state_costs(*state, "10.0 ns", "20.0 ns");
	builder_script(*state, "1000:main 1000:- 2000:+0 2100:f 5000:#0,2500 5100:} 5200:}");
	assert_view(*state, REPORT, HEADING "490,490,1,f\n1660,170,1,main\n");
	assert_view(*state, REPORT " --no-event", HEADING "490,490,1,f\n1660,170,1,main\n");
}

static void test_a_trace_without_costs_is_refused(void **state)
{
	builder_script(*state, NESTED);
	assert_view_refuses(*state, REPORT, "does not say what its hooks cost");
	assert_view_refuses(*state, "graph --compensate", "leave out --compensate");
}

static void test_senseless_costs_are_refused(void **state)
{
	state_costs(*state, "10.0 ns", "nan ns");
	builder_script(*state, NESTED);
	assert_view_refuses(*state, REPORT, "does not say what its hooks cost");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		VIEW_TEST(test_each_cost_leaves_the_right_call),
		VIEW_TEST(test_timestamps_stay),
		VIEW_TEST(test_hidden_calls_cost_too),
		VIEW_TEST(test_a_window_bears_only_its_own_costs),
		VIEW_TEST(test_fractions_add_up),
		VIEW_TEST(test_times_stop_at_zero),
		VIEW_TEST(test_waits_are_taken_out_and_suspensions_stay),
		VIEW_TEST(test_a_trace_without_costs_is_refused),
		VIEW_TEST(test_senseless_costs_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
