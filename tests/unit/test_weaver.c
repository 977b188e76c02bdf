/* The placing of the kernel's events between a thread's own, with exact times. */
#include <inttypes.h>

#include "tests/unit/trace_builder.h"
#include "utils/kernel/lanes.h"
#include "utils/kernel/weaver.h"

#define TID 7

struct loom {
	struct lanes lanes;
	struct kernel_names names;
	struct weaver weaver;
	string_vector functions;
	struct text result;
	bool is_outside;
	uint64_t waited;
};

static uint32_t add_function(void *context, const struct trace_function *function,
			     const char *module)
{
	struct loom *loom = context;
	const char *name = function->origin == ORIGIN_BLOCKED     ? "blocked"
			   : function->origin == ORIGIN_PREEMPTED ? "preempted"
								  : function->name;

	assert_string_equal(module, is_off_cpu(function->origin) ? "[event]" : "[kernel]");
	vector_push(&loom->functions, xasprintf("%s%s", function->is_outside ? "^" : "", name));
	return loom->functions.count - 1;
}

static int set_up(void **state)
{
	struct loom *loom = xcalloc(1, sizeof(*loom));

	kernel_names_init(&loom->names, add_function, loom);
	loom->weaver.names = &loom->names;
	lanes_begin_thread(&loom->lanes, 0, TID, 0);
	*state = loom;
	return 0;
}

static int tear_down(void **state)
{
	struct loom *loom = *state;

	lanes_deinit(&loom->lanes);
	kernel_names_deinit(&loom->names);
	weaver_deinit(&loom->weaver);
	string_vector_deinit(&loom->functions);
	text_deinit(&loom->result);
	free(loom);
	return 0;
}

static void tell_call(struct loom *loom, uint64_t time, enum kernel_event_kind kind,
		      const char *name, int16_t depth)
{
	struct kernel_event event = {.time = time, .kind = kind, .depth = depth};

	event.name = kernel_names_add(&loom->names, xstrdup(name), ORIGIN_KERNEL);
	lane_add(lanes_find(&loom->lanes, TID), &event);
}

static void tell(struct loom *loom, uint64_t time, enum kernel_event_kind kind)
{
	tell_call(loom, time, kind, "sys", 0);
}

/* In the words of builder_script. */
static const char *take_for(struct loom *loom, uint32_t thread, enum seam_kind kind, uint64_t time)
{
	struct seam seam = {kind, thread, time, loom->waited, loom->is_outside};
	struct text *out = &loom->result;
	const struct event *events;
	size_t count =
		weaver_take(&loom->weaver, lanes_of_thread(&loom->lanes, thread), &seam, &events);

	out->length = 0;
	for (size_t i = 0; i < count; i++) {
		text_printf(out, "%s%" PRIu64 ":", i ? " " : "", events[i].time);
		if (events[i].kind == EVENT_ENTRY)
			text_puts(out, loom->functions.items[events[i].function]);
		else if (events[i].kind == EVENT_EXIT)
			text_puts(out, events[i].flags & EVENT_ESTIMATED ? "}/e" : "}");
		else
			text_printf(out, "#%" PRIu64, events[i].duration);
	}
	return text_string(out);
}

static const char *before(struct loom *loom, uint64_t time)
{
	return take_for(loom, 0, SEAM_BEFORE_EVENT, time);
}

static void test_events_of_several_cpus_are_put_in_order(void **state)
{
	tell(*state, 300, KERNEL_RUNNING);
	tell(*state, 400, KERNEL_SYSCALL_END);
	tell(*state, 100, KERNEL_SYSCALL);
	tell(*state, 200, KERNEL_BLOCKED);
	assert_string_equal(before(*state, 100), "");
	assert_string_equal(before(*state, 500), "100:sys 200:blocked 300:} 400:}");
}

static void test_an_episode_goes_to_the_side_that_has_most_of_it(void **state)
{
	tell(*state, 980, KERNEL_SYSCALL);
	tell(*state, 1320, KERNEL_SYSCALL_END);
	assert_string_equal(before(*state, 1000), "");
	lanes_of_thread(&((struct loom *)*state)->lanes, 0)->last_time = 1000;
	assert_string_equal(before(*state, 1300), "1000:sys 1300:}");
}

static void test_a_quiet_thread_gets_only_whole_episodes(void **state)
{
	tell(*state, 100, KERNEL_PREEMPTED);
	tell(*state, 200, KERNEL_RUNNING);
	tell(*state, 300, KERNEL_SYSCALL);
	tell(*state, 400, KERNEL_BLOCKED);
	assert_string_equal(take_for(*state, 0, SEAM_SO_FAR, 90000), "100:preempted 200:}");
	assert_string_equal(take_for(*state, 0, SEAM_AT_END, 90000), "300:sys 400:blocked");
}

static void test_the_schedulers_own_functions_do_not_split_a_sleep(void **state)
{
	tell_call(*state, 100, KERNEL_CALL, "schedule", 0);
	tell_call(*state, 110, KERNEL_CALL, "out", 1);
	tell(*state, 120, KERNEL_BLOCKED);
	tell_call(*state, 130, KERNEL_RETURN, "", 1);
	tell_call(*state, 900, KERNEL_CALL, "in", 1);
	tell(*state, 910, KERNEL_RUNNING);
	tell_call(*state, 920, KERNEL_RETURN, "", 1);
	tell_call(*state, 930, KERNEL_RETURN, "", 0);
	assert_string_equal(before(*state, 1000),
			    "100:schedule 110:out 120:} 120:in 120:blocked 910:} 920:} 930:}");
}

static void test_lost_records_leave_the_calls_balanced(void **state)
{
	tell(*state, 50, KERNEL_SYSCALL_END);
	tell(*state, 60, KERNEL_RUNNING);
	tell_call(*state, 100, KERNEL_CALL, "a", 0);
	tell_call(*state, 110, KERNEL_CALL, "b", 1);
	tell_call(*state, 120, KERNEL_CALL, "c", 1);
	tell_call(*state, 200, KERNEL_CALL, "d", 0);
	tell(*state, 210, KERNEL_BLOCKED);
	tell(*state, 90000, KERNEL_RUNNING);
	assert_string_equal(before(*state, 50000),
			    "100:a 110:b 120:}/e 120:c 120:}/e 120:}/e 200:d 210:}/e");
	assert_string_equal(before(*state, 100000), "");
}

static void test_no_call_spans_a_gap(void **state)
{
	tell(*state, 100, KERNEL_SYSCALL);
	tell(*state, 80000, KERNEL_GAP);
	tell(*state, 80000, KERNEL_SYSCALL_END);
	assert_string_equal(before(*state, 90000), "100:sys 100:}/e 80000:#0");
}

static void test_what_ftr_causes_is_only_time_off_the_cpu(void **state)
{
	struct loom *loom = *state;

	tell(loom, 100, KERNEL_OWN_SYSCALL);
	tell_call(loom, 110, KERNEL_CALL, "futex", 0);
	tell(loom, 120, KERNEL_BLOCKED);
	tell(loom, 150, KERNEL_RUNNING);
	tell_call(loom, 160, KERNEL_RETURN, "", 0);
	tell(loom, 170, KERNEL_SYSCALL_END);
	for (uint64_t time = 200; time <= 400; time += 100) {
		tell(loom, time, KERNEL_BLOCKED);
		tell(loom, time + 50, KERNEL_RUNNING);
	}
	*vector_add(&lanes_find(&loom->lanes, TID)->excuses) = (struct time_span){210, 220};
	loom->waited = 110;
	assert_string_equal(before(loom, 500), "0:#30 0:#50 300:blocked 350:}");
}

static void test_nothing_goes_inside_a_pause(void **state)
{
	struct loom *loom = *state;

	/* It sleeps into the pause, as the clocks have it. Then ftr faults, and is pre-empted. */
	tell(loom, 10000, KERNEL_BLOCKED);
	tell(loom, 51000, KERNEL_RUNNING);
	tell_call(loom, 60000, KERNEL_CALL, "fault", 0);
	tell_call(loom, 61000, KERNEL_RETURN, "", 0);
	tell(loom, 70000, KERNEL_PREEMPTED);
	tell(loom, 80000, KERNEL_RUNNING);
	loom->waited = 50000;
	assert_string_equal(before(loom, 100000), "10000:blocked 50000:}");

	/* ftr's own wait seems to begin just before its pause. */
	tell(loom, 149000, KERNEL_BLOCKED);
	tell(loom, 190000, KERNEL_RUNNING);
	assert_string_equal(before(loom, 200000), "50000:#1000");
}

static void test_outside_calls_only_kernel_calls_are_kept(void **state)
{
	struct loom *loom = *state;

	loom->is_outside = true;
	tell(loom, 10, KERNEL_PREEMPTED);
	tell(loom, 20, KERNEL_RUNNING);
	tell(loom, 100, KERNEL_SYSCALL);
	tell(loom, 200, KERNEL_BLOCKED);
	tell(loom, 300, KERNEL_RUNNING);
	tell(loom, 400, KERNEL_SYSCALL_END);
	assert_string_equal(before(loom, 500), "100:^sys 200:blocked 300:} 400:}");
}

static void test_a_tid_that_comes_again_gets_only_its_own_events(void **state)
{
	struct loom *loom = *state;

	tell(loom, 100, KERNEL_BLOCKED);
	tell(loom, 200, KERNEL_RUNNING);
	tell(loom, 400, KERNEL_PREEMPTED);
	lanes_begin_thread(&loom->lanes, 1, TID, 300);
	tell(loom, 500, KERNEL_RUNNING);
	assert_string_equal(take_for(loom, 0, SEAM_AT_END, 1000), "100:blocked 200:}");
	lanes_end_thread(&loom->lanes, 0);
	assert_string_equal(take_for(loom, 1, SEAM_AT_END, 1000), "400:preempted 500:}");
}

static void test_threads_outside_the_trace_are_forgotten(void **state)
{
	struct lanes *lanes = &((struct loom *)*state)->lanes;

	lane_add(lanes_find(lanes, TID + 1), &(struct kernel_event){.time = 100});
	lanes_drop_strays(lanes, 50);
	assert_int_equal(lanes->by_tid.count, 2);
	lanes_drop_strays(lanes, 150);
	assert_int_equal(lanes->by_tid.count, 1);
}

#define LOOM_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		LOOM_TEST(test_events_of_several_cpus_are_put_in_order),
		LOOM_TEST(test_an_episode_goes_to_the_side_that_has_most_of_it),
		LOOM_TEST(test_a_quiet_thread_gets_only_whole_episodes),
		LOOM_TEST(test_the_schedulers_own_functions_do_not_split_a_sleep),
		LOOM_TEST(test_lost_records_leave_the_calls_balanced),
		LOOM_TEST(test_no_call_spans_a_gap),
		LOOM_TEST(test_what_ftr_causes_is_only_time_off_the_cpu),
		LOOM_TEST(test_nothing_goes_inside_a_pause),
		LOOM_TEST(test_outside_calls_only_kernel_calls_are_kept),
		LOOM_TEST(test_a_tid_that_comes_again_gets_only_its_own_events),
		LOOM_TEST(test_threads_outside_the_trace_are_forgotten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
