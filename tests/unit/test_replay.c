#include "tests/unit/view_fixture.h"
#include "utils/base/output.h"

#define NESTED "1000:main 1100:f 1200:g 1250:} 1400:} 1500:g 1520:} 3000:}"

static void test_default_layout(void **state)
{
	builder_script(*state, NESTED);
	assert_view(*state, "replay",
		    "# DURATION     TID     FUNCTION\n"
		    "            [   100] | main() {\n"
		    "            [   100] |   f() {\n"
		    "   0.050 us [   100] |     g();\n"
		    "   0.300 us [   100] |   } /* f */\n"
		    "   0.020 us [   100] |   g();\n"
		    "   2.000 us [   100] | } /* main */\n");
}

static void test_time_fields(void **state)
{
	builder_script(*state, "1000:main 1100:f 1150:} 3000:}");
	assert_view(*state, "replay -f elapsed,time,delta,module",
		    "#     TIMESTAMP      TIMEDELTA   ELAPSED       MODULE NAME   FUNCTION\n"
		    "        0.000001000              0.000 us          program | main() {\n"
		    "        0.000001100   0.100 us   0.100 us          program |   f();\n"
		    "        0.000003000   1.900 us   2.000 us          program | } /* main */\n");
}

static void test_no_merge_and_no_comment(void **state)
{
	builder_script(*state, "10:f 20:g 30:} 40:}");
	assert_view(*state, "replay -f none --no-merge --no-comment", "f() {\n  g() {\n  }\n}\n");
}

static void test_leaf_that_spans_chunks_is_one_line(void **state)
{
	builder_script(*state, "10:f | 20:}");
	assert_view(*state, "replay -f none", "f();\n");
}

static void test_options_of_other_commands_are_accepted(void **state)
{
	builder_script(*state, "10:f 20:}");
	assert_view(*state, "replay -f none --chrome -s total --avg-self", "f();\n");
}

static void test_unwound_calls(void **state)
{
	builder_script(*state, "10:main 20:f 30:g 40:}/u 40:}/u 50:h 60:} 70:}");
	assert_view(*state, "replay -f none",
		    "main() {\n"
		    "  f() {\n"
		    "    g() {\n"
		    "    } /* g: unwound */\n"
		    "  } /* f: unwound */\n"
		    "  h();\n"
		    "} /* main */\n");
}

static void test_unfinished_calls_are_listed_at_the_end(void **state)
{
	builder_script(*state, "10:main 20:exit");
	assert_view(*state, "replay -f none",
		    "main() {\n"
		    "  exit() {\n"
		    "\n"
		    "ftr stopped tracing with remaining functions\n"
		    "============================================\n"
		    "task: 100\n"
		    "[1] exit\n"
		    "[0] main\n");
}

static void test_inherited_calls_only_close(void **state)
{
	builder_script(*state, "10:main/i 10:fork/i 20:} 30:f 40:} 50:}");
	assert_view(*state, "replay -f none", "  } /* fork */\n  f();\n} /* main */\n");
}

static void add_two_threads(struct trace_builder *builder)
{
	builder_thread(builder, 100, "one");
	builder_script(builder, "10:a 50:}");
	builder_thread(builder, 1234567, "two");
	builder_script(builder, "20:b 30:}");
}

static void test_threads_interleave(void **state)
{
	add_two_threads(*state);
	assert_view(*state, "replay -f tid,task",
		    "#    TID         TASK NAME   FUNCTION\n"
		    " [    100]             one | a() {\n"
		    " [1234567]             two | b();\n"
		    " [    100]             one | } /* a */\n");
	assert_view(*state, "replay -f none --column-view --column-offset=2 --task-newline",
		    "a() {\n\n    b();\n\n} /* a */\n");
	assert_view(*state, "replay --flat",
		    "[0] ==> 100/0: ip (a), time (10)\n"
		    "[1] ==> 1234567/0: ip (b), time (20)\n"
		    "[2] <== 1234567/0: ip (b), time (30:10)\n"
		    "[3] <== 100/0: ip (a), time (50:40)\n");
}

static void test_fiber_has_its_own_stack(void **state)
{
	builder_script(*state, "10:main 20:swap 30:- 70:+0 80:} 90:}");
	builder_fiber(*state, 0);
	builder_script(*state, "30:+0 40:task 50:f 60:} 70:}");
	assert_view(*state, "replay -f none",
		    "main() {\n"
		    "  swap() {\n"
		    "/* on fiber 1 */\n"
		    "task() {\n"
		    "  f();\n"
		    "} /* task */\n"
		    "/* on the thread's own stack */\n"
		    "  } /* swap */\n"
		    "} /* main */\n");
}

static void test_window_names_the_calls_around_it(void **state)
{
	builder_script(*state, NESTED);
	assert_view(*state, "replay -f none -r 0.000001150~0.000001510",
		    "/* inside main */\n"
		    "  /* inside f */\n"
		    "    g();\n"
		    "  } /* f */\n"
		    "  g() {\n"
		    "  } /* g: continues */\n");
}

static void test_backtrace_shows_hidden_callers(void **state)
{
	builder_script(*state, NESTED);
	assert_view(*state, "replay -F g -T g@backtrace",
		    "# DURATION     TID     FUNCTION\n"
		    "  backtrace [   100] | /* [ 0] main */\n"
		    "  backtrace [   100] | /* [ 1] f */\n"
		    "   0.050 us [   100] | g();\n"
		    "  backtrace [   100] | /* [ 0] main */\n"
		    "   0.020 us [   100] | g();\n");
}

static void test_color_trigger_needs_color(void **state)
{
	builder_script(*state, "10:f 20:}");
	assert_view(*state, "replay -f none -T f@color=green --color=yes", "\033[32mf\033[0m();\n");
	assert_view(*state, "replay -f none -T f@color=green", "f();\n");
}

static void test_source_and_library(void **state)
{
	builder_add_function(*state,
			     &(struct trace_function){.symbol = "f", .file = "a.c", .line = 7});
	builder_add_function(*state,
			     &(struct trace_function){.symbol = "puts", .is_library_call = true});
	builder_script(*state, "10:f 20:puts 30:} 40:}");
	assert_view(*state, "replay -f none --srcline --libname",
		    "f() { /* a.c:7 */\n  puts@program();\n} /* f */\n");
}

static void test_fold_sums_identical_subtrees(void **state)
{
	builder_script(*state, "100:f 110:g 120:} 130:g 150:} 200:} 300:f 310:g 320:} 330:g 350:} "
			       "500:} 600:f 610:g 620:} 700:}");
	assert_view(*state, "replay -f duration --fold",
		    "# DURATION    FUNCTION\n"
		    "            | f() { /* 2 times */\n"
		    "   0.060 us |   g(); /* 2 times */\n"
		    "   0.300 us | } /* f: 2 times */\n"
		    "            | f() {\n"
		    "   0.010 us |   g();\n"
		    "   0.100 us | } /* f */\n");
}

static void test_fold_is_not_broken_up_by_other_threads(void **state)
{
	builder_script(*state, "10:a 20:} 50:a 60:}");
	builder_thread(*state, 101, "two");
	builder_script(*state, "30:b 40:} 70:b 80:}");
	assert_view(*state, "replay -f none --fold", "a(); /* 2 times */\nb(); /* 2 times */\n");
}

/* `-f delta` makes every line be formatted in full, and not copied from an earlier one. */
static void test_repeated_lines_match_those_formatted_in_full(void **state)
{
	char long_name[200] = {0};
	uint64_t time = 0;

	memset(long_name, 'n', sizeof(long_name) - 1);
	for (uint64_t round = 0; round < 6000; round++) {
		builder_enter(*state, time, round % 3 ? "short" : long_name);
		time += 10 * (round * round % 120000);
		if (round % 50 != 49)
			continue;
		for (size_t depth = 50; depth; depth--)
			builder_exit(*state, time += 10);
	}
	AUTO_FREE char *copied = view_output(*state, "replay");
	AUTO_FREE char *in_full = view_output(*state, "replay -f +delta");
	const size_t before_delta = strlen("   0.050 us [   100]");
	AUTO_TEXT struct text expected = {0};

	for (char *rest = in_full, *line; *(line = strsep(&rest, "\n"));) {
		text_append(&expected, line, before_delta);
		text_printf(&expected, "%s\n", line + before_delta + strlen("   0.100 us"));
	}
	assert_true(expected.length > 4 * OUTPUT_BLOCK_SIZE);
	assert_true(strcmp(copied, text_string(&expected)) == 0);
}

static void test_full_disk_is_an_error(void **state)
{
	builder_deep_stack(*state, 3000);
	assert_view_refuses(*state, "replay -o /dev/full", "No space left");
}

static void test_deep_stack(void **state)
{
	builder_deep_stack(*state, 100000);
	assert_view_has(*state, "replay -f none", "\n[+99968]   descend() {\n");
	assert_view_has(*state, "replay -f none --fold", "\n} /* descend */\n");
}

static void test_empty_trace(void **state)
{
	assert_view(*state, "replay --fold", "# DURATION     TID     FUNCTION\n");
	assert_view(*state, "replay --follow -f none", "");
	assert_view(*state, "replay --flat", "");
}

static void test_bad_requests(void **state)
{
	assert_view_refuses(*state, "replay -f total", "no field 'total' here; use duration, tid");
	assert_view_refuses(*state, "replay --format=html", "see `ftr html`");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		VIEW_TEST(test_default_layout),
		VIEW_TEST(test_time_fields),
		VIEW_TEST(test_no_merge_and_no_comment),
		VIEW_TEST(test_leaf_that_spans_chunks_is_one_line),
		VIEW_TEST(test_options_of_other_commands_are_accepted),
		VIEW_TEST(test_unwound_calls),
		VIEW_TEST(test_unfinished_calls_are_listed_at_the_end),
		VIEW_TEST(test_inherited_calls_only_close),
		VIEW_TEST(test_threads_interleave),
		VIEW_TEST(test_fiber_has_its_own_stack),
		VIEW_TEST(test_window_names_the_calls_around_it),
		VIEW_TEST(test_backtrace_shows_hidden_callers),
		VIEW_TEST(test_color_trigger_needs_color),
		VIEW_TEST(test_source_and_library),
		VIEW_TEST(test_fold_sums_identical_subtrees),
		VIEW_TEST(test_fold_is_not_broken_up_by_other_threads),
		VIEW_TEST(test_repeated_lines_match_those_formatted_in_full),
		VIEW_TEST(test_full_disk_is_an_error),
		VIEW_TEST(test_deep_stack),
		VIEW_TEST(test_empty_trace),
		VIEW_TEST(test_bad_requests),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
