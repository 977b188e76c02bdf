#include <math.h>

#include "tests/unit/view_fixture.h"
#include "tests/unit/workshop.h"
#include "utils/analysis/counter_figures.h"
#include "utils/kernel/counters/counters.h"

/* As Linux describes Intel's cores. */
#define FORMATS                                                                  \
	"echo 4 >type; mkdir format events; cd format; echo config:0-7 >event; " \
	"echo config:8-15 >umask; echo config:21 >any; echo config:24-31 >cmask; cd ../events; "
#define SKYLAKE(any, scale)                                                   \
	"echo event=0x3c,umask=0x0" any " >topdown-total-slots; "             \
	"echo event=0xe,umask=0x1 >topdown-slots-issued; "                    \
	"echo event=0xc2,umask=0x2 >topdown-slots-retired; "                  \
	"echo event=0x9c,umask=0x1 >topdown-fetch-bubbles; "                  \
	"echo event=0xd,umask=0x3,cmask=1" any " >topdown-recovery-bubbles; " \
	"echo " scale " >topdown-total-slots.scale; echo " scale              \
	" >topdown-recovery-bubbles.scale; "
#define ICE_LAKE                                                                           \
	"echo event=0x00,umask=0x4 >slots; echo event=0x00,umask=0x80 >topdown-retiring; " \
	"echo event=0x00,umask=0x81 >topdown-bad-spec; "                                   \
	"echo event=0x00,umask=0x82 >topdown-fe-bound; "                                   \
	"echo event=0x00,umask=0x83 >topdown-be-bound; "
#define ALDER_LAKE                                                     \
	ICE_LAKE "echo event=0x00,umask=0x84 >topdown-heavy-ops; "     \
		 "echo event=0x00,umask=0x85 >topdown-br-mispredict; " \
		 "echo event=0x00,umask=0x86 >topdown-fetch-lat; "     \
		 "echo event=0x00,umask=0x87 >topdown-mem-bound; "

static void make_pmu(const char *folder, const char *events)
{
	run("mkdir -p %s; cd %s; " FORMATS "%s", folder, folder, events);
}

static void test_older_cores_count_one_thread_with_all_slots(void **state)
{
	static const uint64_t configs[] = {0x3c, 0x10e, 0x2c2, 0x19c, 0x100030d};
	static const double scales[] = {4, 1, 1, 1, 4};
	static const char *const machines[] = {"alone", "paired"};
	struct pmu_events events;

	(void)state;
	make_pmu("alone/cpu", SKYLAKE("", "4"));
	make_pmu("paired/cpu", SKYLAKE(",any=1", "2"));
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		assert_no_error(pmu_events_find_topdown(machines[i], 1, &events));
		assert_int_equal(events.source, COUNTERS_TOPDOWN_CLASSIC);
		assert_int_equal(events.group.type, 4);
		assert_int_equal(events.group.count, 5);
		assert_memory_equal(events.group.configs, configs, sizeof(configs));
		assert_memory_equal(events.scales, scales, sizeof(scales));
	}
	assert_error_says(pmu_events_find_topdown("alone", 2, &events), "only level 1");
}

static void test_newer_cores_lead_with_slots(void **state)
{
	static const uint64_t configs[] = {0x400,  0x8000, 0x8100, 0x8200, 0x8300,
					   0x8400, 0x8500, 0x8600, 0x8700};
	struct pmu_events events;

	(void)state;
	make_pmu("ice/cpu", ICE_LAKE);
	make_pmu("hybrid/cpu_core", ALDER_LAKE);
	make_pmu("hybrid/cpu_atom", "echo event=0xc2 >topdown-retiring");
	assert_no_error(pmu_events_find_topdown("ice", 1, &events));
	assert_int_equal(events.group.count, 5);
	assert_error_says(pmu_events_find_topdown("ice", 2, &events), "only level 1");
	assert_no_error(pmu_events_find_topdown("hybrid", 2, &events));
	assert_int_equal(events.source, COUNTERS_TOPDOWN_2);
	assert_memory_equal(events.group.configs, configs, sizeof(configs));
}

static void test_other_machines(void **state)
{
	struct pmu_events events;

	(void)state;
	make_pmu("amd/cpu", "echo config:0-7,32-35 >../format/event; echo event=0x176 >cpu-cycles; "
			    "echo event=0xc0 >instructions");
	make_pmu("odd/cpu", ICE_LAKE "echo event=0x100 >slots");
	assert_error_says(pmu_events_find_topdown("amd", 1, &events), "no top-down events");
	assert_error_says(pmu_events_find_topdown("odd", 1, &events), "no top-down events");
	assert_error_says(pmu_events_find_topdown("virtual", 1, &events), "has no PMU");
	pmu_events_find("amd", COUNTERS_CYCLE, &events);
	assert_int_equal(events.group.configs[0], 0x100000076);
	pmu_events_find("amd", COUNTERS_BRANCH, &events);
	assert_int_equal(events.group.type, 0);
	assert_int_equal(events.group.configs[1], 5);
}

static void assert_shares(enum counter_source source, const int64_t *slots, const double *expected,
			  size_t count)
{
	double shares[TOPDOWN_CATEGORIES];

	assert_int_equal(topdown_shares(source, slots, shares), count);
	for (size_t i = 0; i < count; i++)
		assert_true(fabs(shares[i] - expected[i]) < 1e-9);
}

/*
 * 1000 cycles are 4000 slots. Frontend = 600 / 4000, Bad Speculation = (2200 - 1800 + 4 * 50) /
 * 4000, Retiring = 1800 / 4000, and Backend is what is left.
 */
static void test_the_formulas_of_older_cores(void **state)
{
	(void)state;
	assert_shares(COUNTERS_TOPDOWN_CLASSIC, (int64_t[]){4000, 2200, 1800, 600, 200},
		      (double[]){0.15, 0.15, 0.25, 0.45}, 4);
	assert_shares(COUNTERS_TOPDOWN_CLASSIC, (int64_t[]){4000, 1990, 2000, 0, 0},
		      (double[]){0, 0, 0.5, 0.5}, 4);
	assert_shares(COUNTERS_TOPDOWN_CLASSIC, (int64_t[]){4000, 9000, 8000, 0, 0}, NULL, 0);
	assert_shares(COUNTERS_TOPDOWN_CLASSIC, (int64_t[]){0, 0, 0, 0, 0}, NULL, 0);
}

/* The four add up to 2000 of the 2010 slots, and that sum is the denominator. */
static void test_the_formulas_of_newer_cores(void **state)
{
	static const int64_t slots[] = {2010, 600, 200, 400, 800, 100, 210, 300, 500};
	static const double shares[] = {0.2,   0.1, 0.4,  0.3,  0.15, 0.05,
					0.105, 0,   0.15, 0.25, 0.25, 0.05};

	(void)state;
	assert_shares(COUNTERS_TOPDOWN_1, slots, shares, 4);
	assert_shares(COUNTERS_TOPDOWN_2, slots, shares, 12);
	assert_shares(COUNTERS_TOPDOWN_1, (int64_t[]){100, 0, 0, 0, 0}, NULL, 0);
}

static void assert_change(struct raw_reading exit, const char *expected)
{
	const struct counter_setup setup = {
		.events[COUNTERS_CYCLE] = {.group.count = 2, .scales = {1, 1}}};
	const struct raw_reading entry = {
		COUNTERS_CYCLE, true, {7, 1000, 1000, (UINT64_C(1) << 56) - 100, 500}};
	struct reading change = reading_of_change(&setup, &entry, &exit);
	AUTO_TEXT struct text words = {0};

	describe_reading(&words, &change);
	assert_string_equal(text_string(&words), expected);
}

static void test_multiplexing_scales_each_call_by_its_own_times(void **state)
{
	(void)state;
	assert_change((struct raw_reading){COUNTERS_CYCLE, true, {7, 1400, 1400, 100, 800}},
		      "diff:pmu-cycle (cycles=+200 instructions=+300 IPC=1.50)");
	assert_change((struct raw_reading){COUNTERS_CYCLE, true, {7, 1400, 1100, 100, 800}},
		      "diff:pmu-cycle (cycles=+800 instructions=+1200 IPC=1.50, scaled up from "
		      "25.00% of the time)");
	assert_change((struct raw_reading){COUNTERS_CYCLE, true, {7, 1400, 1000, 100, 500}},
		      "diff:pmu-cycle (missing: other events had the PMU)");
	assert_change((struct raw_reading){.source = COUNTERS_CYCLE},
		      "diff:pmu-cycle (missing: the counters could not be read)");
}

static void add_change(struct trace_builder *builder, uint64_t time, struct reading reading)
{
	AUTO_TEXT struct text payload = {0};

	reading.is_change = true;
	reading_encode(&reading, &payload);
	builder_event(builder, (struct event){.kind = EVENT_MARK,
					      .function = MARK_READING,
					      .time = time,
					      .payload = (const uint8_t *)payload.data,
					      .payload_size = payload.length});
}

static void test_the_report_adds_up_slots_and_says_what_is_missing(void **state)
{
	struct trace_builder *builder = *state;

	trace_writer_add_fact(builder->writer,
			      &(struct trace_fact){"process", FACT_COUNTERS, "topdown"});
	builder_script(builder, "0:work");
	add_change(builder, 100000,
		   (struct reading){COUNTERS_TOPDOWN_1, .coverage = 10000,
				    .values = {100, 100, 0, 0, 0}});
	builder_script(builder, "100000:} 100000:work");
	add_change(builder, 400000,
		   (struct reading){COUNTERS_TOPDOWN_1, .coverage = 5000,
				    .values = {300, 0, 40, 20, 240}});
	builder_script(builder, "400000:} 400000:work");
	add_change(builder, 500000,
		   (struct reading){COUNTERS_TOPDOWN_1, .state = READING_NOT_RUNNING});
	builder_script(builder, "500000:}");
	assert_view(builder, "report --topdown",
		    "work: 500.000 us in 3 calls\n"
		    "  Frontend Bound           5.0%  ##\n"
		    "  Bad Speculation         10.0%  ###\n"
		    "  Backend Bound           60.0%  ##################  <== largest\n"
		    "  Retiring                25.0%  ########\n"
		    "  note: 1 of 3 calls could not be measured\n"
		    "  note: the PMU was shared, and counted 75.00% of the time\n");
}

/* While -t waits for a call's end, its many other marks are summed up. */
static void test_readings_outlast_a_long_wait_in_the_filter(void **state)
{
	struct trace_builder *builder = *state;
	const struct reading shrunk = {COUNTERS_STATM, .coverage = 10000, .values = {-8, 4, 0}};

	builder_script(builder, "0:main 0:brief");
	add_change(builder, 10, (struct reading){COUNTERS_PAGE_FAULT, .coverage = 10000});
	builder_script(builder, "10:}");
	for (int i = 0; i < 1024; i++)
		builder_script(builder, "20:#3,1");
	add_change(builder, 5000, shrunk);
	builder_script(builder, "5000:}");
	assert_view(builder, "replay -f none -t 1us",
		    "main() {\n"
		    "  /* diff:proc/statm (vmsize=-8KB vmrss=+4KB shared=+0KB) */\n"
		    "} /* main */\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORKSHOP_TEST(test_older_cores_count_one_thread_with_all_slots),
		WORKSHOP_TEST(test_newer_cores_lead_with_slots),
		WORKSHOP_TEST(test_other_machines),
		cmocka_unit_test(test_the_formulas_of_older_cores),
		cmocka_unit_test(test_the_formulas_of_newer_cores),
		cmocka_unit_test(test_multiplexing_scales_each_call_by_its_own_times),
		VIEW_TEST(test_the_report_adds_up_slots_and_says_what_is_missing),
		VIEW_TEST(test_readings_outlast_a_long_wait_in_the_filter),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
