#include "utils/base/error.h"

#include <errno.h>
#include <string.h>

#include "utils/base/memory.h"
#include "utils/base/text.h"

static struct error *create(enum error_code code, const char *cause, const char *format,
			    va_list arguments)
{
	struct error *error = xcalloc(1, sizeof(*error));
	struct text message = {0};

	text_vprintf(&message, format, arguments);
	if (cause)
		text_printf(&message, ": %s", cause);
	error->code = code;
	error->message = text_take(&message);
	return error;
}

struct error *error_create(enum error_code code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	struct error *error = create(code, NULL, format, arguments);
	va_end(arguments);
	return error;
}

struct error *error_from_errno(const char *format, ...)
{
	int errno_value = errno;
	va_list arguments;

	va_start(arguments, format);
	struct error *error = create(ERROR_SYSTEM, strerror(errno_value), format, arguments);
	va_end(arguments);
	error->errno_value = errno_value;
	return error;
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
	va_list arguments;

	if (!error)
		return NULL;
	va_start(arguments, format);
	struct error *wrapped = create(error->code, error->message, format, arguments);
	va_end(arguments);
	wrapped->errno_value = error->errno_value;
	error_destroy(error);
	return wrapped;
}

struct error *error_first(struct error *error, struct error *later)
{
	if (error)
		error_destroy(later);
	return error ?: later;
}

void error_destroy(struct error *error)
{
	if (!error)
		return;
	free(error->message);
	free(error);
}
