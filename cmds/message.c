#include "cmds/message.h"

#include <stdlib.h>
#include <unistd.h>

#include "utils/base/escape.h"
#include "utils/base/output.h"

/* Messages quote what users and traces supplied, which must not break the line or the terminal. */
PRINTF_LIKE(2, 0) static void say_line(const char *prefix, const char *format, va_list arguments)
{
	AUTO_TEXT struct text message = {0};
	AUTO_TEXT struct text line = {0};

	text_vprintf(&message, format, arguments);
	text_puts(&line, prefix);
	text_escape(&line, message.data, message.length, 0);
	text_putc(&line, '\n');
	write_all(STDERR_FILENO, line.data, line.length);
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

int exit_status_of(struct error *error)
{
	if (!error)
		return EXIT_SUCCESS;

	int status = error->code == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;

	say("%s", error->message);
	error_destroy(error);
	return status;
}
