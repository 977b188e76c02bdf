/* Checks the value of one option and stores it. */
#include <inttypes.h>
#include <strings.h>

#include "cmds/option_table.h"
#include "utils/base/units.h"

void option_list_choices(const struct option_row *row, const char *separator, struct text *out)
{
	for (const char *word = row->choices; word; word = strchr(word, ' ')) {
		if (word != row->choices) {
			text_puts(out, separator);
			word++;
		}
		text_append(out, word, strcspn(word, " |"));
	}
}

static struct error *find_choice(const struct option_row *row, const char *value,
				 unsigned int *index)
{
	AUTO_TEXT struct text choices = {0};
	const char *word = row->choices;

	for (*index = 0; *word; word += *word != '\0') {
		size_t length = strcspn(word, " |");

		if (strlen(value) == length && !strncasecmp(word, value, length))
			return NULL;
		word += length;
		*index += *word == ' ';
	}
	option_list_choices(row, ", ", &choices);
	return error_create(ERROR_USAGE, "'%s' is not offered; choose from: %s", value,
			    text_string(&choices));
}

static const char *keep_string(struct options *options, char *string)
{
	vector_push(&options->strings, string);
	return string;
}

static struct error *store_choice(const struct option_row *row, const char *value, void *field)
{
	unsigned int index;

	TRY(find_choice(row, value, &index));
	if (row->kind == OPTION_WORD)
		*(const char **)field = value;
	else if (row->kind == OPTION_EITHER)
		*(bool *)field = index;
	else
		*(unsigned int *)field = index + (row->kind == OPTION_MODE);
	return NULL;
}

static struct error *store_size(const struct option_row *row, const char *value, uint64_t *field)
{
	TRY(parse_size(value, field));
	if (*field >= (uint64_t)row->min && *field <= (uint64_t)row->max)
		return NULL;
	return error_create(ERROR_USAGE,
			    "%s is out of range; give %" PRId64 " to %" PRId64 " bytes", value,
			    row->min, row->max);
}

static struct error *store_percent(const char *value, double *field)
{
	char *end;

	*field = strtod(value, &end);
	if (end != value && !end[strspn(end, " %")] && *field >= 0 && *field <= 100)
		return NULL;
	return error_create(ERROR_USAGE, "'%s' is not a percentage; write 0 to 100, as in 0.5",
			    value);
}

static struct error *store_string(const struct option_row *row, const char *value,
				  const char **field, struct options *options)
{
	if (!*value)
		return error_create(ERROR_USAGE, "the value is empty; give a %s", row->value);
	if (row->kind == OPTION_LIST && *field)
		value = keep_string(options, xasprintf("%s,%s", *field, value));
	*field = value;
	return NULL;
}

struct error *option_store(const struct option_row *row, const char *value, const char *origin,
			   struct options *options)
{
	void *field = (char *)options + row->field;

	switch (row->kind) {
	case OPTION_FLAG:
		*(bool *)field = true;
		return NULL;
	case OPTION_COUNTER:
		++*(int *)field;
		return NULL;
	case OPTION_OWN_NAME:
		return store_string(row, row->name, field, options);
	case OPTION_STRING:
	case OPTION_LIST:
		return store_string(row, value, field, options);
	case OPTION_MODE:
		*(unsigned int *)field = 1;
		return value ? store_choice(row, value, field) : NULL;
	case OPTION_WORD:
	case OPTION_ENUM:
	case OPTION_EITHER:
		return store_choice(row, value, field);
	case OPTION_INTEGER:
		return parse_integer(value, row->min, row->max, field);
	case OPTION_PERCENT:
		return store_percent(value, field);
	case OPTION_DURATION:
		return parse_duration(value, field);
	case OPTION_SIZE:
		return store_size(row, value, field);
	case OPTION_RULE:
		*vector_add(&options->filter.texts) = (struct rule_text){row->rule, value, origin};
		return NULL;
	default:
		return NULL;
	}
}
