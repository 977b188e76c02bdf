/* The hybrid's merger where real sources seldom take it: across holes, and out of order. */
#include <inttypes.h>

#include "tests/unit/trace_builder.h"
#include "utils/pt/hybrid/merger.h"

struct bench {
	struct merger *merger;
	string_vector symbols; /* by id */
	size_t hooked_count;
	struct text merged;
};

/* The calls that libmcount recorded have a star. */
static void describe(void *context, const struct event *event)
{
	struct bench *bench = context;

	text_printf(&bench->merged, "%s%" PRIu64 ":", bench->merged.length ? " " : "", event->time);
	if (event->kind == EVENT_ENTRY)
		text_printf(&bench->merged, "%s%s", bench->symbols.items[event->function],
			    event->function < bench->hooked_count ? "*" : "");
	else
		text_puts(&bench->merged, event->kind == EVENT_EXIT ? "}" : "gap");
}

static uint32_t identify(struct bench *bench, const char *symbol)
{
	struct trace_function function = {.symbol = symbol, .offset = (unsigned char)*symbol};

	vector_push(&bench->symbols, xstrdup(symbol));
	merger_add_function(bench->merger, bench->symbols.count - 1, &function, "program");
	return bench->symbols.count - 1;
}

/* Beside a script's `}`: `gap`, `plt` for a library call's hook, and `~f` for the middle of f. */
static void feed(struct bench *bench, const char *word)
{
	char *what;
	struct event event = {.time = strtoull(word, &what, 10)};

	if (!strcmp(++what, "plt")) {
		merger_notice(bench->merger, 0, NOTICE_LIBRARY_CALL, event.time);
		return;
	}
	if (!strcmp(what, "gap")) {
		event.kind = EVENT_MARK;
		event.function = MARK_GAP;
	} else if (*what == '}') {
		event.kind = EVENT_EXIT;
	} else {
		event.flags = *what == '~' ? EVENT_EARLIER | EVENT_INHERITED : 0;
		event.function = identify(bench, what + (*what == '~'));
	}
	merger_take(bench->merger, &event);
}

static void add_functions(struct trace_builder *builder, struct bench *bench)
{
	static const char *const symbols[] = {"main", "f", "g", "handler", "puts", "write"};

	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		struct trace_function function = {
			.symbol = symbols[i], .offset = *symbols[i], .is_library_call = i >= 4};

		builder_add_function(builder, &function);
		vector_push(&bench->symbols, xstrdup(symbols[i]));
	}
	bench->hooked_count = bench->symbols.count;
}

static void assert_merges(struct trace_builder *builder, const char *hooked, const char *packets,
			  const char *expected)
{
	AUTO_FREE char *words = xstrdup(packets);
	struct bench bench = {0};
	struct skeleton *skeleton;

	add_functions(builder, &bench);
	builder_script(builder, hooked);
	builder_finish(builder);
	assert_no_error(skeleton_create(builder->directory, DEMANGLE_SIMPLE, 0, &skeleton));
	bench.merger = merger_create(skeleton, 1, describe, &bench);
	merger_assign(bench.merger, 0, 0);
	for (char *rest = words; rest && *rest;)
		feed(&bench, strsep(&rest, " "));
	merger_finish(bench.merger, 0);
	assert_string_equal(text_string(&bench.merged), expected);
	merger_destroy(bench.merger);
	skeleton_destroy(skeleton);
	string_vector_deinit(&bench.symbols);
	text_deinit(&bench.merged);
}

static void test_a_thread_without_packets_keeps_its_calls(void **state)
{
	assert_merges(*state, "10:main 20:f 30:} 40:}", "", "10:main* 20:f* 30:} 40:}");
}

static void test_a_snapshot_starts_in_the_middle(void **state)
{
	assert_merges(*state, "10:main 20:f 30:} 40:g 70:} 90:f 100:} 120:}",
		      "50:~g 55:x 60:} 75:} 75:~main 85:f 105:} 125:}",
		      "10:main* 20:f* 30:} 40:g* 55:x 60:} 75:} 85:f* 105:} 125:}");
}

static void test_the_calls_in_a_gap_come_from_libmcount(void **state)
{
	assert_merges(*state, "10:main 20:f 40:g 50:} 60:} 70:f 80:} 110:f 120:} 140:}",
		      "5:main 15:f 30:gap 100:} 105:f 125:} 145:}",
		      "5:main* 15:f* 30:gap 40:g* 50:} 60:} 70:f* 80:} 105:f* 125:} 145:}");
}

static void test_a_handler_gets_ahead_of_a_hook(void **state)
{
	assert_merges(*state, "10:main 30:handler 40:write 50:} 60:} 70:f 80:} 90:}",
		      "5:main 20:f 25:handler 41:plt 42:y 48:} 65:} 85:} 95:}",
		      "5:main* 20:f* 25:handler* 42:write* 48:} 65:} 85:} 95:}");
}

static void test_a_handler_comes_between_a_hook_and_its_library(void **state)
{
	assert_merges(*state, "10:main 20:puts 30:handler 40:write 50:} 60:} 80:} 90:}",
		      "5:main 25:handler 41:plt 42:y 48:} 65:} 70:plt 70:x 75:} 95:}",
		      "5:main* 25:handler* 42:write* 48:} 65:} 70:puts* 75:} 95:}");
}

static void test_a_library_call_that_was_not_recorded_takes_no_other(void **state)
{
	assert_merges(*state, "50:main 60:puts 80:} 90:}",
		      "5:start 10:plt 10:x 20:} 45:main 65:plt 65:y 75:} 95:} 99:}",
		      "5:start 10:x 20:} 45:main* 65:puts* 75:} 95:} 99:}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILDER_TEST(test_a_thread_without_packets_keeps_its_calls),
		BUILDER_TEST(test_a_snapshot_starts_in_the_middle),
		BUILDER_TEST(test_the_calls_in_a_gap_come_from_libmcount),
		BUILDER_TEST(test_a_handler_gets_ahead_of_a_hook),
		BUILDER_TEST(test_a_handler_comes_between_a_hook_and_its_library),
		BUILDER_TEST(test_a_library_call_that_was_not_recorded_takes_no_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
