/* How the filter and the views treat scheduling and kernel calls, with exact times. */
#include "tests/unit/view_fixture.h"

#define OFF_CPU "report --format=csv -s func -f on-cpu,off-cpu "

static void add_kernel_function(struct trace_builder *builder, const char *name,
				enum function_origin origin, bool is_outside)
{
	const struct trace_module module = {
		.path = is_off_cpu(origin) ? SCHEDULER_MODULE : KERNEL_MODULE, .build_id = ""};
	const struct trace_function function = {
		.symbol = name,
		.module = trace_writer_add_module(builder->writer, &module),
		.origin = origin,
		.is_outside = is_outside,
		.file = "",
	};

	builder_add_function(builder, &function);
}

static void build(struct trace_builder *builder, const char *script)
{
	trace_writer_add_fact(builder->writer, &(struct trace_fact){"process", FACT_SCHEDULING,
								    SCHEDULING_RECORDED});
	add_kernel_function(builder, "sleep", ORIGIN_BLOCKED, false);
	add_kernel_function(builder, "yield", ORIGIN_PREEMPTED, false);
	add_kernel_function(builder, "sys_read", ORIGIN_KERNEL, false);
	add_kernel_function(builder, "vfs_read", ORIGIN_KERNEL, false);
	add_kernel_function(builder, "copy", ORIGIN_KERNEL, false);
	add_kernel_function(builder, "sys_exit", ORIGIN_KERNEL, true);
	builder_script(builder, script);
}

static void test_a_pause_is_neither_on_nor_off_the_cpu(void **state)
{
	/* The first mark's time fits before its pause. The second is inside its own. */
	build(*state, "1000:main 1100:f 1100:#3,50 1800:#0,600 1800:} 1800:#3,450 2300:#0,500 "
		      "2300:sleep 2400:} 2500:}");
	assert_view(*state, OFF_CPU "--no-sched", "on-cpu,off-cpu,name\n50,50,f\n250,150,main\n");
	assert_view_has(*state, "report --task --format=csv -f on-cpu,off-cpu", "\n250,150,");
}

static void test_time_off_the_cpu_survives_every_filter(void **state)
{
	build(*state,
	      "1000:main 1100:f 1200:f 1300:sleep 1600:} 1700:} 1800:} 1900:yield 1950:} 3000:}");
	assert_view(*state, OFF_CPU "--no-sched",
		    "on-cpu,off-cpu,name\n400,300,f\n1650,350,main\n");
	assert_view(*state, OFF_CPU "-D 1", "on-cpu,off-cpu,name\n1650,350,main\n");
	assert_view(*state, OFF_CPU "-t 1us", "on-cpu,off-cpu,name\n1650,350,main\n");
	assert_view(*state, OFF_CPU "-N f --no-event", "on-cpu,off-cpu,name\n1650,350,main\n");
	assert_view(*state, OFF_CPU "-F f -D 1", "on-cpu,off-cpu,name\n400,300,f\n");
	assert_view(*state, OFF_CPU "-D 1 -r 500ns~920ns", "on-cpu,off-cpu,name\n300,120,main\n");
}

static void test_many_dropped_sleeps_are_summed(void **state)
{
	build(*state, "1000:main");
	for (uint64_t time = 2000; time < 302000; time += 100)
		builder_call(*state, time, time + 30, "sleep");
	builder_exit(*state, 1001000);
	assert_view(*state, OFF_CPU "-t 900us", "on-cpu,off-cpu,name\n910000,90000,main\n");
}

static void test_a_thread_does_not_count_scheduling_as_calls(void **state)
{
	build(*state, "1000:main 1100:sleep 1400:} 1500:yield 1550:} 2000:}");
	assert_view_has(*state, "report --task --format=csv -f total,self,on-cpu,off-cpu,func",
			"\n1000,700,650,350,1,");
}

static void test_kernel_options(void **state)
{
	build(*state, "100:main 110:yield 120:} 200:sys_read 210:vfs_read 220:copy 230:sleep 240:} "
		      "250:} 260:} 270:} 300:} 400:sys_exit 410:copy 420:} 430:}");
	assert_view(*state, "report --format=csv -f call -s func -K 2 --no-sched",
		    "call,name\n1,main\n1,sys_read\n1,vfs_read\n");
	assert_view(*state, "report --format=csv -f call -s func -K 1 --kernel-only --kernel-full",
		    "call,name\n1,sleep\n1,sys_exit\n1,sys_read\n");
	assert_view(*state,
		    "report --format=csv -f call -s func -K 1 -F vfs_read@kernel --no-sched",
		    "call,name\n1,main\n1,vfs_read\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		VIEW_TEST(test_a_pause_is_neither_on_nor_off_the_cpu),
		VIEW_TEST(test_time_off_the_cpu_survives_every_filter),
		VIEW_TEST(test_many_dropped_sleeps_are_summed),
		VIEW_TEST(test_a_thread_does_not_count_scheduling_as_calls),
		VIEW_TEST(test_kernel_options),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
