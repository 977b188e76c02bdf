#include "utils/filter/rules.h"

#include "utils/base/signal_name.h"
#include "utils/base/units.h"
#include "utils/filter/rule.h"

static const char *const option_names[] = {
	[RULE_FILTER] = "-F", [RULE_NOTRACE] = "-N",      [RULE_CALLER] = "-C",
	[RULE_HIDE] = "-H",   [RULE_TRIGGER] = "-T",      [RULE_ARGUMENT] = "-A",
	[RULE_RETVAL] = "-R", [RULE_LOCATION] = "-L",     [RULE_DEPTH] = "-D",
	[RULE_TIME] = "-t",   [RULE_SIZE] = "-Z",         [RULE_TID] = "--tid",
	[RULE_RANGE] = "-r",  [RULE_SIGNAL] = "--signal", [RULE_SNAPSHOT] = "--snapshot-on",
	[RULE_PATCH] = "-P",  [RULE_UNPATCH] = "-U",
};

const char *rule_option_name(enum rule_option option)
{
	return option_names[option];
}

const struct rule_text *filter_options_find(const struct filter_options *options, uint32_t wanted)
{
	vector_for_each(typed, &options->texts) {
		if (wanted >> typed->option & 1)
			return typed;
	}
	return NULL;
}

/* Like strsep for `;`, but not inside brackets: Rust has names with `[u8; 4]` in them. */
static char *next_in_list(char **list)
{
	char *start = *list;
	size_t open = 0;

	for (char *next = start; *next; next++) {
		if (*next == ';' && !open) {
			*next = '\0';
			*list = next[1] ? next + 1 : NULL;
			return start;
		}
		if (*next == '[' && strchr(next, ']'))
			open++;
		else if (*next == ']' && open)
			open--;
	}
	*list = NULL;
	return start;
}

static void note_actions(struct filter_rules *rules, struct rule *rule)
{
	if (rule->actions.flags & ACTION_FILTER && rule->module && !strcmp(rule->module, "kernel"))
		rule->actions.flags ^= ACTION_FILTER | ACTION_KERNEL_FILTER;
	if (rule->actions.flags & (ACTION_FILTER | ACTION_DEPTH))
		rule->actions.scopes = UINT64_C(1)
				       << (__builtin_popcountll(rules->all_scopes) % 64);
	rules->all_scopes |= rule->actions.scopes;
	rules->all_actions |= rule->actions.flags;
	rules->has_conditions |= rule->condition.argument != 0;
}

static struct error *add_patterns(struct filter_rules *rules, enum rule_option option, char *text,
				  bool glob)
{
	for (char *list = text; list;) {
		const char *one = next_in_list(&list);
		struct rule *rule = option == RULE_LOCATION ? vector_add(&rules->locations)
							    : vector_add(&rules->functions);
		size_t bad_offset;
		struct error *error = rule_init(rule, option, one, glob, &bad_offset);

		bad_offset += one - text;
		if (error)
			return bad_offset ? error_wrap(error, "column %zu", bad_offset + 1) : error;
		if (option != RULE_LOCATION)
			note_actions(rules, rule);
	}
	return NULL;
}

static struct error *set_depth(struct filter_rules *rules, const char *text)
{
	int64_t depth;

	TRY(parse_integer(text, 1, INT32_MAX, &depth));
	rules->depth = depth;
	return NULL;
}

static struct error *add_tids(struct filter_rules *rules, char *list)
{
	while (list) {
		int64_t tid;

		TRY(parse_integer(strsep(&list, ",;"), 1, INT32_MAX, &tid));
		vector_push(&rules->tids, (int32_t)tid);
	}
	return NULL;
}

static struct error *parse_range_end(const char *text, struct range_end *end)
{
	if (!*text)
		return NULL;
	end->is_elapsed = text[strspn(text, "0123456789.")] != '\0';
	return end->is_elapsed ? parse_duration(text, &end->time)
			       : parse_timestamp(text, &end->time);
}

static struct error *set_range(struct filter_rules *rules, char *text)
{
	char *to = text;
	char *from = strsep(&to, "~");

	if (!to)
		return error_create(ERROR_USAGE,
				    "a range needs a '~', as in 1ms~5ms, 1ms~ or ~5ms");
	rules->from = (struct range_end){0};
	rules->to = (struct range_end){.time = UINT64_MAX};
	TRY(parse_range_end(trim(from), &rules->from));
	TRY(parse_range_end(trim(to), &rules->to));
	if (rules->from.is_elapsed == rules->to.is_elapsed && rules->from.time > rules->to.time)
		return error_create(ERROR_USAGE, "the range ends before it starts; swap its ends");
	return NULL;
}

static struct error *add_signals(struct filter_rules *rules, char *list)
{
	while (list) {
		char *action = next_in_list(&list);
		const char *name = trim(strsep(&action, "@"));
		enum trace_switch change = action ? switch_named(trim(action)) : SWITCH_NONE;
		int64_t number = 0;

		TRY(parse_signal(name, &number));
		if (number == SIGKILL || number == SIGSTOP)
			return error_create(ERROR_USAGE, "%s cannot be caught; use SIGUSR1", name);
		if (!change)
			return error_create(
				ERROR_USAGE,
				"%s must be followed by @trace_on, @trace_off or @finish", name);
		rules->signals[number] = change;
		rules->has_signals = true;
	}
	return NULL;
}

static struct error *add_option(struct filter_rules *rules, const struct rule_text *typed,
				bool glob)
{
	AUTO_FREE char *text = xstrdup(typed->text);

	switch (typed->option) {
	case RULE_DEPTH:
		return set_depth(rules, text);
	case RULE_TIME:
		return parse_duration(text, &rules->time);
	case RULE_SIZE:
		return parse_size(text, &rules->size);
	case RULE_TID:
		return add_tids(rules, text);
	case RULE_RANGE:
		return set_range(rules, text);
	case RULE_SIGNAL:
		return add_signals(rules, text);
	default:
		return add_patterns(rules, typed->option, text, glob);
	}
}

static void describe_option(struct filter_rules *rules, const char *name, const char *value)
{
	struct text *out = &rules->description;

	text_printf(out, "%s%s%s%s", out->length ? " " : "", name, value ? " " : "", value ?: "");
	text_string(out);
}

/* The option has added the function rules from `first` on, if any. */
static bool can_drop_calls(const struct filter_rules *rules, size_t first)
{
	for (size_t i = first; i < rules->functions.count; i++) {
		if (rules->functions.items[i].actions.flags & (ACTIONS_ON_EVENTS | ACTION_UNPATCH))
			return true;
	}
	return first == rules->functions.count;
}

const char *filter_rules_description(const struct filter_rules *rules)
{
	return rules->description.data ?: "";
}

static struct filter_rules *create_empty(void)
{
	struct filter_rules *rules = xcalloc(1, sizeof(*rules));

	rules->depth = NO_DEPTH_LIMIT;
	rules->to.time = UINT64_MAX;
	return rules;
}

/* Keeps the function rules that have one of these actions, and no other action of theirs. */
static struct filter_rules *reduce(struct filter_rules *rules, uint32_t actions)
{
	struct filter_rules *reduced = create_empty();
	bool keeps_values = actions & ACTION_VALUES;

	reduced->kernel.full = rules->kernel.full;
	reduced->kernel.event_full = rules->kernel.event_full;
	reduced->auto_args = keeps_values && rules->auto_args;
	vector_for_each(rule, &rules->functions) {
		if (!(rule->actions.flags & actions) && !(keeps_values && rule->condition.argument))
			continue;

		struct rule *moved = vector_add(&reduced->functions);

		*moved = *rule;
		*rule = (struct rule){0};
		moved->actions = (struct actions){
			.flags = moved->actions.flags & actions,
			.color = moved->actions.color,
		};
		note_actions(reduced, moved);
	}
	filter_rules_destroy(rules);
	return reduced;
}

struct error *filter_rules_create(const struct filter_options *options, struct filter_rules **rules)
{
	struct filter_rules *made = create_empty();

	made->no_libcall = options->no_libcall;
	made->no_event = options->no_event;
	made->start_off = options->start_off;
	made->auto_args = options->auto_args;
	made->is_recording = options->is_recording;
	made->kernel = options->kernel;
	vector_for_each(typed, &options->texts) {
		size_t first = made->functions.count;
		struct error *error = add_option(made, typed, options->match_glob);

		if (can_drop_calls(made, first))
			describe_option(made, rule_option_name(typed->option), typed->text);
		if (!error)
			continue;
		filter_rules_destroy(made);
		error = error_wrap(error, "%s '%s'", rule_option_name(typed->option), typed->text);
		return typed->origin ? error_wrap(error, "%s", typed->origin) : error;
	}
	if (options->no_libcall)
		describe_option(made, "--no-libcall", NULL);
	if (options->start_off)
		describe_option(made, "--trace=off", NULL);
	/* Filtering twice is not filtering once: `-C leaf -H leaf` leaves no leaf to find. */
	if (options->already_applied)
		made = reduce(made, ACTIONS_OF_VIEWS);
	else if (options->only_values)
		made = reduce(made, ACTIONS_OF_RUNTIME);
	*rules = made;
	return NULL;
}

void filter_rules_destroy(struct filter_rules *rules)
{
	if (!rules)
		return;
	vector_for_each(rule, &rules->functions)
		rule_deinit(rule);
	vector_for_each(rule, &rules->locations)
		rule_deinit(rule);
	vector_deinit(&rules->functions);
	vector_deinit(&rules->locations);
	vector_deinit(&rules->tids);
	text_deinit(&rules->description);
	free(rules);
}
