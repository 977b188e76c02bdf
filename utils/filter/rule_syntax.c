/* Parses one `PATTERN@item,item`. */
#include "utils/filter/rule.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "utils/base/nearest.h"
#include "utils/base/units.h"
#include "utils/filter/counter_rules.h"

#define MAX_CONDITION_ARGUMENT 63
#define ACTIONS_WITH_VALUE (ACTION_DEPTH | ACTION_TIME | ACTION_SIZE | ACTION_COLOR | ACTION_READ)

static const struct action_word {
	const char *name;
	uint32_t flags; /* 0: uftrace has it and ftr does not */
	enum trace_switch change;
} action_words[] = {
	{"filter", ACTION_FILTER, SWITCH_NONE},
	{"notrace", ACTION_NOTRACE, SWITCH_NONE},
	{"caller", ACTION_CALLER, SWITCH_NONE},
	{"hide", ACTION_HIDE, SWITCH_NONE},
	{"trace", ACTION_TRACE, SWITCH_NONE},
	{"depth", ACTION_DEPTH, SWITCH_NONE},
	{"time", ACTION_TIME, SWITCH_NONE},
	{"size", ACTION_SIZE, SWITCH_NONE},
	{"trace_on", ACTION_SWITCH, SWITCH_ON},
	{"trace_off", ACTION_SWITCH, SWITCH_OFF},
	{"finish", ACTION_SWITCH, SWITCH_FINISH},
	{"color", ACTION_COLOR, SWITCH_NONE},
	{"backtrace", ACTION_BACKTRACE, SWITCH_NONE},
	{"recover", ACTION_RECOVER, SWITCH_NONE},
	{"auto-args", ACTION_AUTO_ARGUMENTS | ACTION_AUTO_RETVAL, SWITCH_NONE},
	{"read", ACTION_READ, SWITCH_NONE},
	{"callsite", 0, SWITCH_NONE},
	{"clear", 0, SWITCH_NONE},
};

static const char *const color_names[] = {
	[TRIGGER_COLOR_RED] = "red",         [TRIGGER_COLOR_GREEN] = "green",
	[TRIGGER_COLOR_BLUE] = "blue",       [TRIGGER_COLOR_YELLOW] = "yellow",
	[TRIGGER_COLOR_MAGENTA] = "magenta", [TRIGGER_COLOR_CYAN] = "cyan",
	[TRIGGER_COLOR_BOLD] = "bold",       [TRIGGER_COLOR_GRAY] = "gray",
};

/* Each comes before its own prefixes. */
static const char *const comparison_signs[] = {
	[COMPARISON_EQUAL] = "==",      [COMPARISON_UNEQUAL] = "!=", [COMPARISON_AT_MOST] = "<=",
	[COMPARISON_AT_LEAST] = ">=",   [COMPARISON_LESS] = "<",     [COMPARISON_GREATER] = ">",
	[COMPARISON_SHARES_BITS] = "&",
};

struct parser {
	struct rule *rule;
	const char *place; /* in the text being parsed: where the next error would be */
};

char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

/* Case does not matter, and the joint of `trace_on` may be `-` or left out. */
static bool spells(const char *word, size_t length, const char *name)
{
	const char *end = word + length;

	for (; *name; name++) {
		if (*name == '_' || *name == '-')
			word += word < end && (*word == '_' || *word == '-');
		else if (word == end || tolower((unsigned char)*word++) != *name)
			return false;
	}
	return word == end;
}

static const struct action_word *find_action(const char *word, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(action_words); i++) {
		if (spells(word, length, action_words[i].name))
			return &action_words[i];
	}
	return NULL;
}

enum trace_switch switch_named(const char *word)
{
	const struct action_word *action = find_action(word, strlen(word));

	return action ? action->change : SWITCH_NONE;
}

static struct error *unknown_action(const char *item)
{
	AUTO_FREE char *word = xstrndup(item, strcspn(item, "=:"));
	AUTO_NEAREST struct nearest nearest;
	AUTO_TEXT struct text advice = {0};

	nearest_init(&nearest, word);
	for (size_t i = 0; i < ARRAY_SIZE(action_words); i++) {
		if (action_words[i].flags)
			nearest_offer(&nearest, action_words[i].name);
	}
	if (!nearest_suggest(&nearest, "", &advice))
		text_puts(&advice, "; 'ftr help replay' lists the actions under -T");
	return error_create(ERROR_USAGE, "'%s' is not an action%s", word, text_string(&advice));
}

static struct error *parse_color(const char *name, enum trigger_color *color)
{
	for (size_t i = TRIGGER_COLOR_RED; i < ARRAY_SIZE(color_names); i++) {
		if (!strcasecmp(name, color_names[i])) {
			*color = i;
			return NULL;
		}
	}
	return error_create(ERROR_USAGE,
			    "'%s' is not a colour; use red, green, blue, yellow, magenta, cyan, "
			    "bold or gray",
			    name);
}

static struct error *parse_action_value(struct actions *actions, uint32_t flag, const char *value)
{
	int64_t depth;

	if (flag == ACTION_TIME)
		return parse_duration(value, &actions->time);
	if (flag == ACTION_SIZE)
		return parse_size(value, &actions->size);
	if (flag == ACTION_COLOR)
		return parse_color(value, &actions->color);
	TRY(parse_integer(value, 0, INT32_MAX, &depth));
	actions->depth = depth;
	return NULL;
}

static struct error *parse_action(struct parser *parser, const struct action_word *action,
				  char *item)
{
	struct actions *actions = &parser->rule->actions;
	char *rest = trim(item + strcspn(item, "= "));

	if (!action->flags)
		return error_create(ERROR_USAGE, "ftr does not have uftrace's @%s; leave it out",
				    action->name);
	actions->flags |= action->flags;
	if (action->change)
		actions->change = action->change;
	parser->place = rest;
	if (!(action->flags & ACTIONS_WITH_VALUE))
		return *rest ? error_create(ERROR_USAGE, "%s takes no value", action->name) : NULL;
	if (*rest != '=')
		return error_create(ERROR_USAGE, "%s needs a value; write %s=VALUE", action->name,
				    action->name);
	parser->place = trim(rest + 1);
	if (action->flags == ACTION_READ)
		return parse_counters(parser->place, &parser->rule->counters);
	return parse_action_value(actions, action->flags, parser->place);
}

static struct error *parse_comparison(struct parser *parser, enum comparison *comparison)
{
	for (size_t i = 0; i < ARRAY_SIZE(comparison_signs); i++) {
		size_t length = strlen(comparison_signs[i]);

		if (!strncmp(parser->place, comparison_signs[i], length)) {
			parser->place += length;
			*comparison = i;
			return NULL;
		}
	}
	return error_create(ERROR_USAGE, "expected one of == != < <= > >= &");
}

/* Addresses and masks may use all 64 bits. */
static struct error *parse_compared_value(const char *text, int64_t *value)
{
	char *end;

	errno = 0;
	*value = (int64_t)strtoull(text, &end, 16);
	if (strpbrk(text, "xX") && !errno && !*end)
		return NULL;
	return parse_integer(text, INT64_MIN, INT64_MAX, value);
}

/* N if the text starts with argN, and otherwise 0. */
static unsigned int argument_number(char *text, char **end)
{
	if (strncasecmp(text, "arg", 3) != 0 || !isdigit((unsigned char)text[3]))
		return 0;

	unsigned long number = strtoul(text + 3, end, 10);

	return number <= MAX_CONDITION_ARGUMENT ? number : 0;
}

static struct error *parse_condition(struct parser *parser, char *text)
{
	struct condition *condition = &parser->rule->condition;
	char *rest = text;

	if (condition->argument)
		return error_create(ERROR_USAGE, "a rule can have only one condition");
	parser->place = text;
	condition->argument = argument_number(text, &rest);
	if (!condition->argument)
		return error_create(ERROR_USAGE, "expected arg1 to arg%d, as in if:arg1>5",
				    MAX_CONDITION_ARGUMENT);
	parser->place = trim(rest);
	TRY(parse_comparison(parser, &condition->comparison));
	return parse_compared_value(parser->place, &condition->value);
}

static struct error *parse_value_item(struct parser *parser, char *item)
{
	size_t bad_offset = 0;
	struct error *error = value_specs_parse(&parser->rule->specs, item, &bad_offset);

	parser->place += bad_offset;
	parser->rule->actions.flags |= ACTION_VALUES;
	parser->rule->explicit_arguments |= UINT64_C(1) << argument_number(item, NULL);
	return error;
}

/* `f@agr1` is a mistake, and not a module to wait for. */
static bool is_mistyped_value_item(const struct rule *rule, const char *item)
{
	AUTO_FREE char *word = xstrndup(item, strcspn(item, "0123456789/%"));
	AUTO_NEAREST struct nearest nearest;

	nearest_init(&nearest, word);
	nearest_offer(&nearest, "arg");
	nearest_offer(&nearest, "fparg");
	nearest_offer(&nearest, "retval");
	return (rule->option == RULE_ARGUMENT || rule->option == RULE_RETVAL) &&
	       (!*word || strpbrk(item, "/%") || !strcmp(word, "ret") ||
		(nearest.count && nearest.best[0].distance <= 1));
}

static struct error *parse_patch_module(struct rule *rule, const char *item)
{
	if (rule->module || strpbrk(item, "=@/"))
		return error_create(ERROR_USAGE,
				    "only the start of one file's name may follow, as in .@libz");
	rule->module = xstrdup(item);
	return NULL;
}

static struct error *parse_item(struct parser *parser, char *item)
{
	const struct action_word *action = find_action(item, strcspn(item, "= "));

	parser->place = item;
	if (!*item)
		return error_create(ERROR_USAGE, "an item is missing after '@' or ','");
	if (parser->rule->option == RULE_PATCH || parser->rule->option == RULE_UNPATCH)
		return parse_patch_module(parser->rule, item);
	if (action)
		return parse_action(parser, action, item);
	if (!strncasecmp(item, "if:", 3))
		return parse_condition(parser, trim(item + 3));
	if (value_spec_is_item(item) || is_mistyped_value_item(parser->rule, item))
		return parse_value_item(parser, item);
	if (parser->rule->counters && counter_named(item, strlen(item)))
		return parse_counters(item, &parser->rule->counters);
	if (parser->rule->module || strpbrk(item, "=:@%"))
		return unknown_action(item);
	parser->rule->module = xstrdup(item);
	return NULL;
}

static uint32_t implied_actions(const struct rule *rule)
{
	bool is_bare = !(rule->actions.flags & ACTION_VALUES);

	switch (rule->option) {
	case RULE_FILTER:
		return ACTION_FILTER;
	case RULE_NOTRACE:
		return ACTION_NOTRACE;
	case RULE_CALLER:
		return ACTION_CALLER;
	case RULE_HIDE:
		return ACTION_HIDE;
	case RULE_PATCH:
		return ACTION_PATCH;
	case RULE_UNPATCH:
		return ACTION_UNPATCH;
	case RULE_ARGUMENT:
		return is_bare ? ACTION_AUTO_ARGUMENTS : 0;
	case RULE_RETVAL:
		return is_bare ? ACTION_AUTO_RETVAL : 0;
	default:
		return 0;
	}
}

static struct error *check_actions(const struct rule *rule)
{
	uint32_t flags = rule->actions.flags;

	if (rule->option == RULE_LOCATION) {
		if ((flags & ~ACTION_HIDE) || rule->module || rule->condition.argument)
			return error_create(ERROR_USAGE, "only @hide may follow a location");
		return NULL;
	}
	if (!flags && rule->module)
		return unknown_action(rule->module);
	if (!flags)
		return error_create(ERROR_USAGE, "a trigger needs an action, as in main@depth=2");
	if (rule->condition.argument &&
	    ((flags & (ACTIONS_OF_VIEWS | ACTION_RECOVER | ACTION_READ)) ||
	     !(flags & ACTIONS_ON_EVENTS)))
		return error_create(
			ERROR_USAGE,
			"a condition chooses calls, and cannot govern color, backtrace, "
			"recover, read or what is captured; give those a rule of their own");
	return NULL;
}

/* Cuts `@TIME` or `,TIME` off the end. */
static struct error *parse_snapshot_time(struct parser *parser, char *text)
{
	char *items = strrchr(text, '@');
	char *separator = items ? strrchr(items, ',') ?: items : NULL;

	if (!separator)
		return error_create(ERROR_USAGE, "it needs a time, as in handle_request@20ms");
	*separator = '\0';
	parser->place = trim(separator + 1);
	parser->rule->actions.flags |= ACTION_SNAPSHOT;
	return parse_duration(parser->place, &parser->rule->actions.snapshot_time);
}

static struct error *parse_rule(struct parser *parser, char *text, bool glob)
{
	struct rule *rule = parser->rule;
	char *items = text;
	const char *name = trim(strsep(&items, "@"));
	const char *first_item = items ? items : name + strlen(name);

	if (!*name)
		return error_create(ERROR_USAGE, "the pattern is empty; '%s' matches everything",
				    glob ? "*" : ".*");
	if (rule->option == RULE_LOCATION)
		TRY(pattern_init_path(&rule->pattern, name, glob));
	else
		TRY(pattern_init_function(&rule->pattern, name, glob));
	while (items)
		TRY(parse_item(parser, trim(strsep(&items, ","))));
	rule->actions.flags |= implied_actions(rule);
	parser->place = first_item;
	return check_actions(rule);
}

struct error *rule_init(struct rule *rule, enum rule_option option, const char *text, bool glob,
			size_t *bad_offset)
{
	AUTO_FREE char *copy = xstrdup(text);
	struct parser parser = {.rule = rule, .place = copy};

	*rule = (struct rule){.option = option, .text = xstrdup(text)};

	struct error *error = option == RULE_SNAPSHOT ? parse_snapshot_time(&parser, copy) : NULL;

	error = error ?: parse_rule(&parser, copy, glob);
	*bad_offset = parser.place - copy;
	return error;
}

void rule_deinit(struct rule *rule)
{
	pattern_deinit(&rule->pattern);
	value_specs_deinit(&rule->specs);
	free(rule->module);
	free(rule->text);
}
