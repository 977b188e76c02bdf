/* A trace's metadata, and what happens to its directory. */
#include <sys/stat.h>

#include "tests/unit/trace_checks.h"
#include "utils/trace/framing.h"

static void metadata_reads_back(void **state)
{
	struct trace_builder *builder = *state;
	const struct trace_module module = {"/lib/libm.so", "ab12", 0x7f0000000000, NULL};
	const struct trace_function written = {
		.symbol = "sine",
		.module = trace_writer_add_module(builder->writer, &module),
		.offset = 0x1234,
		.size = 56,
		.is_library_call = true,
		.file = "sine.c",
		.line = 78,
		.signature = (const uint8_t *)"\0\1",
		.signature_size = 2,
	};

	builder_add_function(builder, &written);
	builder_thread(builder, 7, "new\nline");
	trace_writer_add_fact(builder->writer, &(struct trace_fact){"system", "cpu", "fast"});
	builder->status = (struct trace_status){.wait_status = 11, .losses[LOSS_THREADS] = 2};
	const struct trace *trace = builder_open(builder);
	const struct trace_function *function = trace->functions.items;

	assert_string_equal(trace->modules.items[function->module].name, "libm.so");
	assert_string_equal(trace->modules.items[function->module].build_id, "ab12");
	assert_int_equal(trace->modules.items[function->module].load_bias, module.load_bias);
	assert_string_equal(function->name, "sine");
	assert_string_equal(function->file, "sine.c");
	assert_true(function->offset == 0x1234 && function->size == 56 && function->line == 78);
	assert_true(function->is_library_call && function->signature_size == 2);
	assert_memory_equal(function->signature, "\0\1", 2);
	assert_int_equal(trace->threads.items[0].tid, 7);
	assert_string_equal(trace->threads.items[0].name, "new\\nline");
	assert_string_equal(trace_fact(trace, "cpu"), "fast");
	assert_string_equal(trace_program_name(trace), "program");
	assert_true(trace->status.finished && trace->status.wait_status == 11);
	assert_loss_says(trace, "2 threads were not recorded");
}

static void functions_of_one_name_share_a_name_id(void **state)
{
	builder_function(*state, "helper");
	builder_function(*state, "other");
	builder_add_function(*state, &(struct trace_function){.symbol = "helper"});
	const struct trace *trace = builder_open(*state);

	assert_int_equal(trace->names.count, 2);
	assert_int_equal(trace->functions.items[2].name_id, trace->functions.items[0].name_id);
}

static void function_without_module_keeps_none_while_recording(void **state)
{
	struct trace_builder *builder = *state;

	builder_add_function(builder, &(struct trace_function){.symbol = "jit", .module = NO_ID});
	builder_flush(builder);
	assert_no_error(trace_open(builder->directory, DEMANGLE_SIMPLE, &builder->trace));
	trace_writer_add_module(builder->writer, &(struct trace_module){.path = "/late.so"});
	builder_flush(builder);
	assert_no_error(trace_refresh(builder->trace));

	const struct trace_module *modules = builder->trace->modules.items;
	assert_string_equal(modules[1].name, "late.so");
	assert_string_equal(modules[builder->trace->functions.items[0].module].name, "<unknown>");
}

static void edges_add_up_and_notes_read_back(void **state)
{
	struct trace_builder *builder = *state;
	uint32_t outer = builder_function(builder, "outer");
	uint32_t inner = builder_function(builder, "inner");
	const struct trace_note note = {inner, NOTE_CULLED, 500, 9};
	const struct trace_edge sums[] = {{NO_ID, outer, 1}, {outer, inner, 1ULL << 40 | 5}};

	trace_writer_add_edge(builder->writer, &sums[0]);
	trace_writer_add_edge(builder->writer, &(struct trace_edge){outer, inner, 5});
	trace_writer_add_edge(builder->writer, &(struct trace_edge){outer, inner, 1ULL << 40});
	trace_writer_add_note(builder->writer, &note);
	const struct trace *trace = builder_open(builder);

	assert_int_equal(trace->edges.all.count, 2);
	assert_memory_equal(trace->edges.all.items, sums, sizeof(sums));
	assert_int_equal(trace->notes.count, 1);
	assert_memory_equal(trace->notes.items, &note, sizeof(note));
}

/* A trace whose side file holds the label, and is named after it. */
static struct trace_writer *begin_trace(const char *directory, const char *label)
{
	struct trace_writer *writer;
	AUTO_CLOSE int fd = -1;

	assert_no_error(trace_writer_create(directory, &writer));
	trace_writer_add_fact(writer, &(struct trace_fact){"test", "label", label});
	assert_no_error(trace_writer_create_side_file(writer, label, &fd));
	assert_true(write_at(fd, label, strlen(label), 0));
	return writer;
}

static void make_trace(const char *directory, const char *label)
{
	assert_no_error(
		trace_writer_finish(begin_trace(directory, label), &(struct trace_status){0}));
}

static void assert_trace_is(const char *directory, const char *label)
{
	AUTO_CLOSE int fd = -1;
	struct trace *trace;
	char content[16] = {0};

	assert_no_error(trace_open(directory, DEMANGLE_SIMPLE, &trace));
	assert_string_equal(trace_fact(trace, "label"), label);
	assert_no_error(trace_open_side_file(trace, label, &fd));
	read_at(fd, content, sizeof(content) - 1, 0);
	assert_string_equal(content, label);
	trace_close(trace);
}

static char *path_in(void **state, const char *name)
{
	return xasprintf("%s/%s", ((struct trace_builder *)*state)->parent, name);
}

static bool exists(void **state, const char *name)
{
	AUTO_FREE char *path = path_in(state, name);

	return access(path, F_OK) == 0;
}

static void previous_trace_becomes_old(void **state)
{
	AUTO_FREE char *path = path_in(state, "data/");
	AUTO_FREE char *old = path_in(state, "data.old");

	make_trace(path, "first");
	make_trace(path, "second");
	make_trace(path, "third");
	assert_trace_is(path, "third");
	assert_trace_is(old, "second");
	assert_false(exists(state, "data/side-second") || exists(state, "data.old/side-first"));
	assert_no_error(trace_remove(old));
	assert_false(exists(state, "data.old"));
}

static void discard_puts_both_earlier_traces_back(void **state)
{
	AUTO_FREE char *path = path_in(state, "data");
	AUTO_FREE char *old = path_in(state, "data.old");

	trace_writer_discard(begin_trace(path, "none"));
	assert_false(exists(state, "data"));
	make_trace(path, "first");
	make_trace(path, "second");
	trace_writer_discard(begin_trace(path, "third"));
	assert_trace_is(path, "second");
	assert_trace_is(old, "first");
	assert_false(exists(state, "data/side-third"));
}

static void foreign_directory_is_left_alone(void **state)
{
	AUTO_FREE char *path = path_in(state, "data");
	struct trace_writer *writer;
	struct trace *trace;

	assert_int_equal(mkdir(path, 0777), 0);
	store_file(path, "events", "mine", 4);
	assert_error_says(trace_writer_create(path, &writer), "left alone");
	assert_error_says(trace_remove(path), "is not a trace");
	assert_error_says(trace_open(path, DEMANGLE_SIMPLE, &trace), "is not a trace");
	assert_true(exists(state, "data/events") && !exists(state, "data.old"));
}

static void foreign_old_directory_stops_the_recording(void **state)
{
	AUTO_FREE char *path = path_in(state, "data");
	AUTO_FREE char *old = path_in(state, "data.old");
	struct trace_writer *writer;

	make_trace(path, "first");
	assert_int_equal(mkdir(old, 0777), 0);
	store_file(old, "thesis", "mine", 4);
	assert_error_says(trace_writer_create(path, &writer), "data.old exists and is not a trace");
	assert_trace_is(path, "first");
	assert_true(exists(state, "data.old/thesis"));
}

static void other_files_in_a_trace_survive(void **state)
{
	AUTO_FREE char *path = path_in(state, "data");

	make_trace(path, "first");
	store_file(path, "notes", "mine", 4);
	make_trace(path, "second");
	make_trace(path, "third");
	assert_no_error(trace_remove(path));
	assert_true(exists(state, "data/notes") && !exists(state, "data/meta"));
}

static void live_trace_is_neither_replaced_nor_removed(void **state)
{
	const struct trace_builder *builder = *state;
	struct trace_writer *writer;

	assert_error_says(trace_writer_create(builder->directory, &writer), "still being recorded");
	assert_error_says(trace_remove(builder->directory), "still being recorded");
}

static void opening_says_what_it_found_instead(void **state)
{
	const struct trace_builder *builder = *state;
	AUTO_FREE char *missing = path_in(state, "missing");
	AUTO_FREE char *file = path_in(state, "info");
	struct trace *trace;

	store_file(builder->parent, "info", "Ftrace!", 8);
	assert_error_says(trace_open(missing, DEMANGLE_SIMPLE, &trace), "no such directory");
	assert_error_says(trace_open(file, DEMANGLE_SIMPLE, &trace), "but a file");
	assert_error_says(trace_open(builder->parent, DEMANGLE_SIMPLE, &trace), "by uftrace");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILDER_TEST(metadata_reads_back),
		BUILDER_TEST(functions_of_one_name_share_a_name_id),
		BUILDER_TEST(function_without_module_keeps_none_while_recording),
		BUILDER_TEST(edges_add_up_and_notes_read_back),
		BUILDER_TEST(previous_trace_becomes_old),
		BUILDER_TEST(discard_puts_both_earlier_traces_back),
		BUILDER_TEST(foreign_directory_is_left_alone),
		BUILDER_TEST(foreign_old_directory_stops_the_recording),
		BUILDER_TEST(other_files_in_a_trace_survive),
		BUILDER_TEST(live_trace_is_neither_replaced_nor_removed),
		BUILDER_TEST(opening_says_what_it_found_instead),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
