#include "cmds/format.h"

#include "utils/base/strings.h"

/* --chrome and its like set the format too, and are accepted as options of another command. */
static bool is_normal(const char *name)
{
	static const char *const names[] = {"normal", "chrome", "flame-graph", "graphviz",
					    "mermaid"};

	return !name || is_among(name, names);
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
