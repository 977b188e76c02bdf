#include "utils/analysis/functions.h"

#include <ctype.h>
#include <inttypes.h>

#include "utils/base/escape.h"
#include "utils/base/nearest.h"

static struct error *refuse_name(const struct trace *trace, const char *name)
{
	AUTO_NEAREST struct nearest nearest;
	AUTO_TEXT struct text advice = {0};

	nearest_init(&nearest, name);
	vector_for_each(function, &trace->names)
		nearest_offer(&nearest, trace->functions.items[*function].name);
	if (!nearest_suggest(&nearest, "", &advice))
		text_puts(&advice, "; `ftr report` lists those that it has");
	return error_create(ERROR_USAGE, "the trace has no function '%s'%s", name,
			    text_string(&advice));
}

struct error *function_find(const struct trace *trace, const char *name, uint32_t *name_id)
{
	const struct trace_function *found = NULL;

	vector_for_each(function, &trace->functions) {
		if (strcmp(function->name, name) == 0) {
			found = function;
			break;
		}
		if (!found && strcmp(function->symbol, name) == 0)
			found = function;
	}
	if (!found)
		return refuse_name(trace, name);
	*name_id = found->name_id;
	return NULL;
}

struct error *function_not_called(const char *name)
{
	return error_create(ERROR_USAGE,
			    "no call of '%s' is in the trace and passes the filters; "
			    "`ftr report` with the same filters lists those that do",
			    name);
}

uint32_t function_of_stubs(const struct trace *trace)
{
	vector_for_each(function, &trace->functions)
		if (!strcmp(function->symbol, STUBS_SYMBOL))
			return function - trace->functions.items;
	return NO_ID;
}

struct error *require_weights(const struct trace *trace, const char *user)
{
	if (trace_fact(trace, FACT_INSTRUCTIONS))
		return NULL;
	return error_create(
		ERROR_USAGE,
		"%s needs a PT trace, and %s is not one; make one with 'ftr record --pt' "
		"or 'ftr import'",
		user, trace->directory);
}

uint64_t function_address(const struct trace *trace, uint32_t function)
{
	const struct trace_function *place = &trace->functions.items[function];

	return trace->modules.items[place->module].load_bias + place->offset;
}

void text_location(struct text *out, const char *before, const struct trace_function *function,
		   const char *after)
{
	if (!*function->file)
		return;
	text_puts(out, before);
	text_escape_string(out, function->file);
	text_printf(out, ":%" PRIu32 "%s", function->line, after);
}

static bool is_identifier(const char *name)
{
	for (const char *next = name; *next; next++)
		if (!isalnum((unsigned char)*next) && !strchr("_:", *next))
			return false;
	return *name;
}

void text_name_pattern(struct text *out, const char *name, bool glob)
{
	const char *anchors = glob || is_identifier(name) ? "" : "^$";

	text_printf(out, "%.1s", anchors);
	for (const char *next = name; *next; next++) {
		if (strchr(glob ? "?*[\\" : ".?*+^$|()[]{}\\", *next))
			text_putc(out, '\\');
		/* These two would end the pattern. */
		if (*next == '@' || *next == ';')
			text_putc(out, glob ? '?' : '.');
		else
			text_putc(out, *next);
	}
	text_puts(out, *anchors ? "$" : "");
}
