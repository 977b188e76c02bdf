#include "tests/unit/trace_builder.h"

#include <fcntl.h>

#include "cmds/progress.h"

/* Runs two updates, with stderr on `fd`. The second comes after the line was stopped. */
static void report_progress(int fd, bool is_long)
{
	AUTO_CLOSE int saved = dup(STDERR_FILENO);
	struct progress progress;

	setenv("TERM", "xterm", 1);
	dup2(fd, STDERR_FILENO);
	progress_init(&progress, "reading");
	progress.next_draw = is_long ? 0 : UINT64_MAX;
	progress_update(&progress, 0.25);
	progress_stop(&progress);
	progress.next_draw = 0;
	progress_update(&progress, 0.5);
	dup2(saved, STDERR_FILENO);
	assert_int_equal(write(fd, ".", 1), 1);
}

static void assert_shown(int fd, const char *expected)
{
	char shown[100] = "";

	for (size_t length = 0; !strchr(shown, '.'); length++)
		assert_int_equal(read(fd, shown + length, 1), 1);
	assert_string_equal(shown, expected);
}

static void test_long_work_on_a_terminal_draws_a_line_and_erases_it(void **state)
{
	AUTO_CLOSE int screen = posix_openpt(O_RDWR | O_NOCTTY);

	(void)state;
	assert_int_equal(unlockpt(screen), 0);
	AUTO_CLOSE int terminal = open(ptsname(screen), O_WRONLY | O_NOCTTY);

	report_progress(terminal, true);
	assert_shown(screen, "ftr: reading 25%\033[K\r\033[K.");
	report_progress(terminal, false);
	assert_shown(screen, ".");
}

static void test_a_pipe_gets_nothing(void **state)
{
	int ends[2];

	(void)state;
	assert_int_equal(pipe(ends), 0);
	report_progress(ends[1], true);
	assert_shown(ends[0], ".");
	close(ends[0]);
	close(ends[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_long_work_on_a_terminal_draws_a_line_and_erases_it),
		cmocka_unit_test(test_a_pipe_gets_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
