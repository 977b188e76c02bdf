#include "cmds/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "utils/base/escape.h"
#include "utils/base/output.h"

/* Messages quote what users and traces supplied, which must not break the line or the terminal. */
static void write_line(int fd, const char *prefix, const char *message, size_t length)
{
	AUTO_TEXT struct text line = {0};

	text_puts(&line, prefix);
	text_escape(&line, message, length, 0);
	text_putc(&line, '\n');
	write_all(fd, line.data, line.length);
}

PRINTF_LIKE(2, 0) static void say_line(const char *prefix, const char *format, va_list arguments)
{
	AUTO_TEXT struct text message = {0};

	text_vprintf(&message, format, arguments);
	write_line(fileno(stderr), prefix, message.data, message.length);
}

void say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say_line("ftr: ", format, arguments);
	va_end(arguments);
}

void say_warning(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say_line("ftr: warning: ", format, arguments);
	va_end(arguments);
}

void say_warnings(string_vector *sentences)
{
	vector_for_each(sentence, sentences)
		say_warning("%s", *sentence);
	string_vector_deinit(sentences);
}

/* glibc lets the stream be replaced. Descriptor 2 stays as it is, for the traced program. */
struct error *say_to_file(const char *path)
{
	FILE *log = fopen(path, "ae");

	if (!log)
		return error_from_errno("cannot open the log file '%s'", path);
	setvbuf(log, NULL, _IONBF, 0);
	stderr = log;
	return NULL;
}

int exit_status_of(struct error *error)
{
	if (!error)
		return EXIT_SUCCESS;

	int status = error->code == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;

	say("%s", error->message);
	if (fileno(stderr) != STDERR_FILENO)
		write_line(STDERR_FILENO, "ftr: ", error->message, strlen(error->message));
	error_destroy(error);
	return status;
}
