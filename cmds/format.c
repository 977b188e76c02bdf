#include "cmds/format.h"

#include <stdbool.h>
#include <string.h>

static bool is_normal(const char *name)
{
	return !name || strcmp(name, "normal") == 0;
}

static struct error *refuse(const char *command, const char *name, const char *known)
{
	return error_create(ERROR_USAGE, "%s has no format '%s'; use %s, or see `ftr %s`", command,
			    name, known, strcmp(name, "html") == 0 ? "html" : "help dump");
}

struct error *format_parse(const char *command, const char *name, enum text_format *format)
{
	if (is_normal(name))
		*format = FORMAT_NORMAL;
	else if (strcmp(name, "csv") == 0)
		*format = FORMAT_CSV;
	else if (strcmp(name, "json") == 0)
		*format = FORMAT_JSON;
	else
		return refuse(command, name, "normal, csv or json");
	return NULL;
}

struct error *format_require_normal(const char *command, const char *name)
{
	return is_normal(name) ? NULL : refuse(command, name, "normal");
}
