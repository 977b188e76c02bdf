/* libmcount's patches on their way into a recording, where the software sources never take them. */
#include <sys/mman.h>

#include "arch/x86_64/ticks.h"
#include "tests/unit/trace_builder.h"
#include "utils/base/strings.h"
#include "utils/pt/hybrid/patch_log.h"
#include "utils/pt/perf/writer.h"
#include "utils/pt/recording.h"

enum {
	TID = 7,
	PLAN = 64,
	EPOCH = 1000,
	BIAS = 0x400000,
	STUBS = 0x300000,
	FIRST = 0x1000,
	SECOND = 0x2000,
};

/* A plan for two functions, each with a jump at its start. */
static void show_plan(const struct patch_witness *witness)
{
	AUTO_FREE struct patch_plan *plan = xcalloc(1, sizeof(*plan) + 2 * sizeof(*plan->edits));
	struct stubs stubs;

	stubs_init(&stubs);
	for (uint32_t address = FIRST; address <= SECOND; address += SECOND - FIRST)
		plan->edits[plan->edit_count++] =
			(struct planned_edit){address, stubs_add_jump(&stubs, address), 5,
					      EDIT_STARTS_GROUP, .bytes = {0xe9}};
	witness->see_plan(witness->context, PLAN, plan, &stubs);
	stubs_deinit(&stubs);
}

static void record(struct recording *recording, bool in_ticks, const struct patch_news *news,
		   size_t count)
{
	int fd = memfd_create("packets", 0);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	AUTO_TEXT struct text start = {0};
	struct patch_log *log = patch_log_create(path, in_ticks);
	struct patch_witness witness = patch_log_witness(log);

	perf_put_software_start(&start, EPOCH, false);
	perf_put_name(&start, &(struct perf_origin){TID, TID, 1}, "program", true);
	assert_true(perf_append(path, &start));
	show_plan(&witness);
	for (size_t i = 0; i < count; i++)
		witness.hear(witness.context, TID, news[i]);
	assert_int_equal(patch_log_destroy(log), 0);
	assert_null(recording_init(recording, fd));
}

static void release(struct recording *recording)
{
	close(recording->fd);
	recording_deinit(recording);
}

static bool is_patched(const struct recording *recording, uint64_t address, uint64_t time)
{
	return address_space_patching(vector_last(&recording->spaces), address, 1, time,
				      &(struct period){0});
}

static void test_a_function_that_failed_stays_as_it_was(void **state)
{
	const struct patch_news news[] = {
		{NEWS_LEFT_OUT, PLAN, FIRST, 0},
		{NEWS_APPLIED, PLAN, BIAS, STUBS},
		{NEWS_APPLIED, PLAN, 2 * (uint64_t)BIAS, STUBS + BIAS},
	};
	struct recording recording;

	(void)state;
	record(&recording, false, news, ARRAY_SIZE(news));
	assert_false(is_patched(&recording, BIAS + FIRST, INT64_MAX));
	assert_true(is_patched(&recording, BIAS + SECOND, INT64_MAX));
	assert_true(is_patched(&recording, 2 * BIAS + FIRST, INT64_MAX));
	release(&recording);
}

static void test_the_cpus_ticks_become_the_packets_time(void **state)
{
	const struct patch_news news = {NEWS_APPLIED, PLAN, BIAS, STUBS};
	struct recording recording;
	uint64_t before = cpu_ticks();

	(void)state;
	record(&recording, true, &news, 1);
	assert_false(is_patched(&recording, STUBS, EPOCH + before));
	assert_true(is_patched(&recording, STUBS, EPOCH + cpu_ticks()));
	release(&recording);
}

static void test_removed_stubs_and_unknown_plans_patch_nothing(void **state)
{
	const struct patch_news news[] = {
		{NEWS_APPLIED, PLAN, BIAS, STUBS},
		{NEWS_REMOVED, 0, 0, STUBS},
		{NEWS_APPLIED, PLAN + 1, BIAS, STUBS},
	};
	struct recording recording;

	(void)state;
	record(&recording, false, news, ARRAY_SIZE(news));
	assert_int_equal(vector_last(&recording.spaces)->patchings.count, 1);
	assert_false(is_patched(&recording, STUBS, INT64_MAX));
	assert_false(is_patched(&recording, BIAS + FIRST, INT64_MAX));
	release(&recording);
}

static void test_a_damaged_layout_is_refused(void **state)
{
	const struct patch_news news = {NEWS_APPLIED, PLAN, BIAS, STUBS};
	struct recording recording;

	(void)state;
	record(&recording, false, &news, 1);

	struct text *bytes = recording.layouts.items;
	struct patch_layout *layout = (void *)bytes->data;

	assert_non_null(patch_layout_check(bytes));
	assert_null(patch_layout_check(
		&(struct text){.data = bytes->data, .length = bytes->length - 8}));
	layout->pieces[0].size = 1;
	assert_null(patch_layout_check(bytes));
	layout->pieces[0].size = PATCH_PIECE_BYTES + 1;
	assert_null(patch_layout_check(bytes));
	release(&recording);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_function_that_failed_stays_as_it_was),
		cmocka_unit_test(test_the_cpus_ticks_become_the_packets_time),
		cmocka_unit_test(test_removed_stubs_and_unknown_plans_patch_nothing),
		cmocka_unit_test(test_a_damaged_layout_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
