#include "utils/filter/filter.h"

#include "utils/filter/bound.h"
#include "utils/filter/hook_rules.h"
#include "utils/values/signature.h"

static uint64_t time_of(const struct range_end *end, uint64_t start_time)
{
	return end->is_elapsed ? start_time + end->time : end->time;
}

struct filter *filter_create(const struct filter_rules *rules, uint64_t start_time)
{
	struct filter *filter = xcalloc(1, sizeof(*filter));

	filter->rules = rules;
	filter->from = time_of(&rules->from, start_time);
	filter->to = time_of(&rules->to, start_time);
	filter->finish_time = NEVER;
	vector_extend_to(&filter->function_rule_uses, rules->functions.count);
	vector_extend_to(&filter->location_rule_uses, rules->locations.count);
	return filter;
}

static void conditional_rules_destroy(struct conditional_rules *conditional)
{
	if (!conditional)
		return;
	signature_destroy(conditional->signature);
	vector_deinit(&conditional->rules);
	free(conditional);
}

void filter_destroy(struct filter *filter)
{
	if (!filter)
		return;
	vector_for_each(function, &filter->functions)
		conditional_rules_destroy(function->conditional);
	vector_deinit(&filter->functions);
	vector_deinit(&filter->wanted_threads);
	vector_deinit(&filter->tids);
	vector_deinit(&filter->toggles);
	vector_deinit(&filter->function_rule_uses);
	vector_deinit(&filter->location_rule_uses);
	free(filter);
}

static enum rule_use bind_rule(struct bound_function *bound, const struct rule *rule,
			       const struct trace_function *function)
{
	if (!rule->condition.argument) {
		actions_merge(&bound->actions, &rule->actions);
		return RULE_USED;
	}
	if (!bound->conditional) {
		struct signature *signature =
			signature_create(function->signature, function->signature_size);

		if (!signature)
			return RULE_LACKS_ARGUMENTS;
		bound->conditional = xcalloc(1, sizeof(*bound->conditional));
		bound->conditional->signature = signature;
	}
	if (!signature_has_argument(bound->conditional->signature, rule->condition.argument))
		return RULE_LACKS_ARGUMENTS;
	vector_push(&bound->conditional->rules, rule);
	return RULE_USED;
}

static void bind_rules(struct filter *filter, struct bound_function *bound,
		       const struct trace_function *function, const char *module_name)
{
	const struct function_names names = {
		.symbol = function->symbol,
		.name = function->name,
		.module = module_name,
		.is_library_call = function->is_library_call,
	};

	if (filter_rules_unpatch(filter->rules, &names))
		bound->actions.flags |= ACTION_HIDE;
	for (size_t i = 0; i < filter->rules->functions.count; i++) {
		const struct rule *rule = &filter->rules->functions.items[i];
		uint8_t *best_use = &filter->function_rule_uses.items[i];

		if (!rule_matches(rule, &names))
			continue;

		uint8_t use = bind_rule(bound, rule, function);

		*best_use = MAX(*best_use, use);
	}
}

static bool is_location_wanted(struct filter *filter, const char *file)
{
	bool must_be_chosen = false;
	bool chosen = false;
	bool hidden = false;

	filter->saw_locations |= *file != '\0';
	for (size_t i = 0; i < filter->rules->locations.count; i++) {
		const struct rule *rule = &filter->rules->locations.items[i];
		bool hides = rule->actions.flags & ACTION_HIDE;

		must_be_chosen |= !hides;
		if (!pattern_matches_path(&rule->pattern, file))
			continue;
		filter->location_rule_uses.items[i] = RULE_USED;
		hidden |= hides;
		chosen |= !hides;
	}
	return !hidden && (chosen || !must_be_chosen);
}

static bool is_origin_hidden(const struct filter_rules *rules, enum function_origin origin)
{
	if (origin == ORIGIN_PROGRAM)
		return rules->kernel.only;
	if (origin == ORIGIN_TRACEPOINT)
		return rules->no_event && !rules->is_recording;
	return is_off_cpu(origin) && (rules->no_event || rules->kernel.no_sched ||
				      (origin == ORIGIN_PREEMPTED && rules->kernel.no_preemption));
}

static bool is_outside_hidden(const struct filter_rules *rules,
			      const struct trace_function *function)
{
	return function->is_outside && !rules->is_recording && !rules->kernel.full &&
	       !(function->origin == ORIGIN_TRACEPOINT && rules->kernel.event_full);
}

void filter_add_function(struct filter *filter, const struct trace_function *function,
			 const char *module_name)
{
	struct bound_function bound = {.size = function->size, .origin = function->origin};
	/* A recorder does not even see these calls, so no rule may act on them when reading. */
	bool is_absent = function->is_library_call && filter->rules->no_libcall;

	if (!is_absent)
		bind_rules(filter, &bound, function, module_name);
	if (is_absent || !is_location_wanted(filter, function->file ? function->file : ""))
		bound.actions.flags |= ACTION_HIDE;
	if (is_origin_hidden(filter->rules, function->origin))
		bound.actions.flags |= ACTION_HIDE;
	if (is_outside_hidden(filter->rules, function)) {
		bound.actions.flags |= ACTION_NOTRACE;
		filter->hides_outside_calls = true;
	}
	bound.is_plain = function->origin == ORIGIN_PROGRAM && !bound.conditional &&
			 !(bound.actions.flags & ACTIONS_ON_EVENTS);
	vector_push(&filter->functions, bound);
}

void filter_add_thread(struct filter *filter, const struct trace_thread *thread)
{
	const struct filter_rules *rules = filter->rules;

	if (!rules->tids.count)
		return;
	vector_push(&filter->tids, thread->tid);
	vector_push(&filter->wanted_threads,
		    has_tid(rules->tids.items, rules->tids.count, thread->tid));
}

bool filter_wants_thread(const struct filter *filter, uint32_t thread)
{
	return !filter->rules->tids.count ||
	       (thread < filter->wanted_threads.count && filter->wanted_threads.items[thread]);
}

/* A recorder asks the kernel for no more than is wanted. */
static bool hides_by_origin(const struct filter *filter)
{
	const struct kernel_filter *kernel = &filter->rules->kernel;

	return filter->hides_outside_calls || kernel->only || kernel->depth ||
	       kernel->no_preemption || (kernel->no_sched && !filter->rules->is_recording);
}

const char *filter_description(const struct filter *filter)
{
	return filter_rules_description(filter->rules);
}

bool filter_only_clips(const struct filter *filter)
{
	const struct filter_rules *rules = filter->rules;

	return !(rules->all_actions & (ACTIONS_ON_EVENTS | ACTION_UNPATCH)) &&
	       !rules->locations.count && !rules->tids.count && rules->depth == NO_DEPTH_LIMIT &&
	       !rules->time && !rules->size && !rules->has_signals && !rules->no_libcall &&
	       !rules->no_event && !rules->start_off && !hides_by_origin(filter);
}

bool filter_passes_all(const struct filter *filter)
{
	return !filter->from && filter->to == NEVER && filter_only_clips(filter);
}

bool filter_goes_by_path(const struct filter *filter)
{
	const uint32_t by_path =
		ACTION_FILTER | ACTION_NOTRACE | ACTION_HIDE | ACTION_DEPTH | ACTION_SIZE;
	const struct filter_rules *rules = filter->rules;

	return !(rules->all_actions & ACTIONS_ON_EVENTS & ~by_path) && !rules->has_conditions &&
	       !rules->tids.count && !rules->time && !rules->has_signals && !rules->start_off;
}

struct function_display filter_display(const struct filter *filter, uint32_t function)
{
	const struct actions *actions = &filter->functions.items[function].actions;

	return (struct function_display){
		.color = actions->color,
		.backtrace = actions->flags & ACTION_BACKTRACE,
	};
}

uint64_t filter_snapshot_time(const struct filter *filter, uint32_t function)
{
	const struct actions *actions = &filter->functions.items[function].actions;

	return actions->flags & ACTION_SNAPSHOT ? actions->snapshot_time : NEVER;
}

uint64_t filter_shortest_snapshot_time(const struct filter *filter)
{
	uint64_t shortest = NEVER;

	vector_for_each(rule, &filter->rules->functions) {
		if (rule->actions.flags & ACTION_SNAPSHOT)
			shortest = MIN(shortest, rule->actions.snapshot_time);
	}
	return shortest;
}

void filter_window(const struct filter *filter, uint64_t *from, uint64_t *to)
{
	bool can_seek = !filter->rules->has_conditions && !filter_has_switches(filter);

	*from = can_seek ? filter->from : 0;
	*to = can_seek ? filter->to : NEVER;
}

uint64_t filter_range_start(const struct filter *filter)
{
	return filter->from;
}

const struct actions *bound_function_actions(const struct bound_function *function,
					     const struct event *entry, struct actions *room)
{
	if (!function->conditional)
		return &function->actions;
	*room = function->actions;
	vector_for_each(rule, &function->conditional->rules) {
		const struct condition *condition = &(*rule)->condition;
		struct integer_argument argument;

		if (signature_integer_argument(function->conditional->signature, entry,
					       condition->argument, &argument) &&
		    condition_holds(condition, argument.value, argument.is_unsigned))
			actions_merge(room, &(*rule)->actions);
	}
	return room;
}

bool filter_has_switches(const struct filter *filter)
{
	return filter->rules->all_actions & ACTION_SWITCH;
}

bool filter_may_switch(const struct filter *filter, uint32_t function)
{
	const struct bound_function *bound = &filter->functions.items[function];

	return bound->actions.change || (bound->conditional && filter_has_switches(filter));
}

enum trace_switch filter_switch_of(const struct filter *filter, const struct event *entry)
{
	struct actions room;

	return bound_function_actions(&filter->functions.items[entry->function], entry, &room)
		->change;
}

void filter_switch(struct filter *filter, enum trace_switch change, uint64_t time)
{
	bool is_off = filter->rules->start_off != (filter->toggles.count & 1);

	if (filter->finish_time != NEVER)
		return;
	if (filter->toggles.count)
		time = MAX(time, *vector_last(&filter->toggles));
	if (change == SWITCH_FINISH)
		filter->finish_time = time;
	else if (change == (is_off ? SWITCH_ON : SWITCH_OFF))
		vector_push(&filter->toggles, time);
}

void filter_notice_switches(struct filter *filter, const struct event *events, size_t count)
{
	for (const struct event *event = events; event < events + count; event++) {
		enum trace_switch change =
			event->kind == EVENT_ENTRY ? filter_switch_of(filter, event) : SWITCH_NONE;

		if (change != SWITCH_NONE)
			filter_switch(filter, change, event->time);
	}
}
