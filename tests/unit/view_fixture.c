#include "tests/unit/view_fixture.h"

#include <stdio.h>
#include <sys/mman.h>

#include "cmds/command_table.h"
#include "cmds/message.h"

int view_setup(void **state)
{
	*state = builder_create();
	return 0;
}

int view_teardown(void **state)
{
	builder_destroy(*state);
	return 0;
}

struct capture {
	int fd;
	int original;
};

static struct capture capture_begin(int fd)
{
	struct capture capture = {fd, dup(fd)};
	AUTO_CLOSE int file = memfd_create("capture", 0);

	assert_int_equal(dup2(file, fd), fd);
	return capture;
}

static char *capture_end(struct capture capture)
{
	off_t size = lseek(capture.fd, 0, SEEK_END);
	char *text = xcalloc(size + 1, 1);
	ssize_t got = pread(capture.fd, text, size, 0);

	dup2(capture.original, capture.fd);
	close(capture.original);
	assert_int_equal(got, size);
	return text;
}

static int run_command(const char *directory, const char *line)
{
	AUTO_FREE char *words = xstrdup(line);
	string_vector argv = {0};
	struct options options;
	char *rest = words;

	vector_push(&argv, xstrdup("ftr"));
	vector_push(&argv, xstrdup(strsep(&rest, " ")));
	vector_push(&argv, xasprintf("--data=%s", directory));
	while (rest)
		vector_push(&argv, xstrdup(strsep(&rest, " ")));
	vector_push(&argv, NULL);

	struct error *error = options_init(&options, argv.items);
	int status = error ? exit_status_of(error) : options.command->run(&options);

	options_deinit(&options);
	string_vector_deinit(&argv);
	return status;
}

static int run_captured(struct trace_builder *builder, const char *line, char **out, char **errors)
{
	if (builder->writer)
		builder_finish(builder);
	fflush(NULL);

	struct capture of_out = capture_begin(STDOUT_FILENO);
	struct capture of_errors = capture_begin(STDERR_FILENO);
	int status = run_command(builder->directory, line);

	*errors = capture_end(of_errors);
	*out = capture_end(of_out);
	return status;
}

char *view_output(struct trace_builder *builder, const char *line)
{
	AUTO_FREE char *errors = NULL;
	char *out;

	if (run_captured(builder, line, &out, &errors))
		fail_msg("%s: %s", line, errors);
	return out;
}

void assert_view(struct trace_builder *builder, const char *line, const char *expected)
{
	AUTO_FREE char *out = view_output(builder, line);

	if (strcmp(out, expected) == 0)
		return;
	fprintf(stderr, "it printed:\n%s\nand not:\n%s\n", out, expected);
	fail_msg("wrong output from `%s`", line);
}

void assert_view_has(struct trace_builder *builder, const char *line, const char *part)
{
	AUTO_FREE char *out = view_output(builder, line);

	if (strstr(out, part))
		return;
	fprintf(stderr, "it printed:\n%.3000s\nwithout:\n%s\n", out, part);
	fail_msg("wrong output from `%s`", line);
}

void assert_view_warns(struct trace_builder *builder, const char *line, const char *sentence)
{
	AUTO_FREE char *expected = sentence ? xasprintf("ftr: warning: %s\n", sentence) : NULL;
	AUTO_FREE char *out = NULL;
	AUTO_FREE char *errors = NULL;

	assert_int_equal(run_captured(builder, line, &out, &errors), 0);
	assert_string_equal(errors, expected ?: "");
}

void assert_view_refuses(struct trace_builder *builder, const char *line, const char *words)
{
	AUTO_FREE char *out = NULL;
	AUTO_FREE char *errors = NULL;

	assert_int_not_equal(run_captured(builder, line, &out, &errors), 0);
	assert_string_equal(out, "");
	if (!strstr(errors, words))
		fail_msg("`%s` said: %s", line, errors);
}

void builder_deep_stack(struct trace_builder *builder, size_t depth)
{
	uint64_t time = 1000;

	for (size_t i = 0; i < depth; i++, time += 30) {
		builder_enter(builder, time, "descend");
		builder_call(builder, time + 10, time + 20, "step");
	}
	for (size_t i = 0; i < depth; i++, time += 10)
		builder_exit(builder, time);
}
