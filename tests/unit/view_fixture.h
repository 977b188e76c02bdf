/* Runs ftr's commands, within the test's process, on a trace with exact times. */
#pragma once

#include "tests/unit/trace_builder.h"

/* A test whose `*state` is a new trace builder. */
#define VIEW_TEST(test) cmocka_unit_test_setup_teardown(test, view_setup, view_teardown)
int view_setup(void **state);
int view_teardown(void **state);

/* Each finishes the trace. `line` is a command and its options, split at spaces. */
char *view_output(struct trace_builder *builder, const char *line);
void assert_view(struct trace_builder *builder, const char *line, const char *expected);
void assert_view_has(struct trace_builder *builder, const char *line, const char *part);
/* The command must give just this warning, or with NULL none. */
void assert_view_warns(struct trace_builder *builder, const char *line, const char *sentence);
/* The command must fail, with these words on stderr. */
void assert_view_refuses(struct trace_builder *builder, const char *line, const char *words);

/* Adds `depth` nested calls of `descend`, each of which first calls `step`. */
void builder_deep_stack(struct trace_builder *builder, size_t depth);
