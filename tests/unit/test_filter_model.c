/*
 * Runs random filters over random streams, and compares the engine with a naive model that has the
 * whole tree in memory and judges each call by walking its ancestors and descendants.
 */
#include <inttypes.h>

#include "tests/unit/trace_builder.h"

#define SEEDS 20000
#define FUNCTIONS 6
#define MAX_CALLS 40
#define MAX_DEPTH 7
#define NONE (-1)
#define UNLIMITED 1000
#define START_TIME 100

enum what {
	FILTER,
	NOTRACE,
	CALLER,
	HIDE,
	TRACE,
	DEPTH,
	TIME,
	SIZE,
	TRACE_ON,
	TRACE_OFF,
	FINISH,
	WHATS,
};

static const char *const action_names[WHATS] = {
	"filter", "notrace", "caller",   "hide",      "trace",  "depth",
	"time",   "size",    "trace_on", "trace_off", "finish",
};

/* Function N is named by the Nth letter, and has 10 * (N + 1) bytes of code. */
struct model_rule {
	enum what what;
	unsigned int functions; /* a bit for each */
	int value;
};

struct call {
	int parent;
	size_t entry; /* indexes of events */
	size_t exit;
	bool is_visible;
	bool earns_place; /* for itself and its callers */
	bool is_kept;
};

struct trial {
	unsigned short random[3];
	VECTOR(struct event) events;
	VECTOR(struct call) calls;
	uint64_t now;
	uint32_t thread;

	VECTOR(struct model_rule) rules;
	int depth;
	int time;
	int size;
	int thread_wanted; /* or NONE */
	uint64_t from;
	uint64_t to;
	struct filter_options options;
	string_vector texts;
};

static int below(struct trial *trial, int limit)
{
	return (int)(nrand48(trial->random) % limit);
}

/* The stream */

static size_t add_event(struct trial *trial, enum event_kind kind, uint32_t function)
{
	trial->now += below(trial, 4);
	*vector_add(&trial->events) = (struct event){
		.kind = kind,
		.time = trial->now,
		.function = function,
		.thread = trial->thread,
	};
	return trial->events.count - 1;
}

static void add_call(struct trial *trial, int parent, int depth)
{
	int call = (int)trial->calls.count;
	uint32_t function = below(trial, FUNCTIONS);
	size_t entry = add_event(trial, EVENT_ENTRY, function);

	*vector_add(&trial->calls) = (struct call){.parent = parent, .entry = entry};
	while (below(trial, 5) >= 2 && depth < MAX_DEPTH && trial->calls.count < MAX_CALLS) {
		if (below(trial, 8)) {
			add_call(trial, call, depth + 1);
			continue;
		}
		add_event(trial, EVENT_SUSPEND, 0);
		trial->thread = below(trial, 2);
		add_event(trial, EVENT_RESUME, 0);
	}
	trial->calls.items[call].exit = add_event(trial, EVENT_EXIT, function);
}

/* The options */

static void add_option(struct trial *trial, enum rule_option option, char *text)
{
	vector_push(&trial->texts, text);
	*vector_add(&trial->options.texts) = (struct rule_text){.option = option, .text = text};
}

static void add_rule(struct trial *trial)
{
	static const int value_limits[WHATS] = {[DEPTH] = 4, [TIME] = 20, [SIZE] = 50};
	int first = below(trial, FUNCTIONS);
	int second = below(trial, 3) ? first : below(trial, FUNCTIONS);
	struct model_rule rule = {below(trial, WHATS), 1 << first | 1 << second, 0};
	struct text text = {0};

	text_printf(&text, "^[%c%c]$@%s", 'a' + first, 'a' + second, action_names[rule.what]);
	if (value_limits[rule.what]) {
		rule.value = below(trial, value_limits[rule.what]);
		text_printf(&text, "=%d", rule.value);
	}
	vector_push(&trial->rules, rule);
	add_option(trial, RULE_TRIGGER, text_take(&text));
}

static void choose_options(struct trial *trial)
{
	int span = (int)(trial->now - START_TIME) + 2;

	trial->depth = below(trial, 3) ? UNLIMITED : 1 + below(trial, 4);
	trial->time = below(trial, 3) ? 0 : below(trial, 20);
	trial->size = below(trial, 6) ? 0 : below(trial, 50);
	trial->thread_wanted = below(trial, 6) ? NONE : below(trial, 2);
	trial->from = START_TIME + (below(trial, 4) ? 0 : below(trial, span));
	trial->to = trial->from + (below(trial, 4) ? span : below(trial, span));
	trial->options.start_off = !below(trial, 12);
	add_option(trial, RULE_DEPTH, xasprintf("%d", trial->depth));
	add_option(trial, RULE_TIME, xasprintf("%dns", trial->time));
	add_option(trial, RULE_SIZE, xasprintf("%d", trial->size));
	add_option(trial, RULE_RANGE,
		   xasprintf("%" PRIu64 "ns~%" PRIu64 "ns", trial->from - START_TIME,
			     trial->to - START_TIME));
	if (trial->thread_wanted != NONE)
		add_option(trial, RULE_TID, xasprintf("%d", 1 + trial->thread_wanted));
	for (int count = below(trial, 5); count; count--)
		add_rule(trial);
}

/* The model */

static const struct event *entry_of(const struct trial *trial, int call)
{
	return &trial->events.items[trial->calls.items[call].entry];
}

static bool applies(const struct trial *trial, const struct model_rule *rule, int call)
{
	return rule->functions >> entry_of(trial, call)->function & 1;
}

/* The last rule from `first` to `last` in kind that applies to the call; to any, if it is NONE. */
static const struct model_rule *rule_among(const struct trial *trial, int call, enum what first,
					   enum what last)
{
	const struct model_rule *found = NULL;

	vector_for_each(rule, &trial->rules) {
		if (rule->what >= first && rule->what <= last &&
		    (call == NONE || applies(trial, rule, call)))
			found = rule;
	}
	return found;
}

static const struct model_rule *rule_on(const struct trial *trial, int call, enum what what)
{
	return rule_among(trial, call, what, what);
}

static const struct model_rule *nearest_rule(const struct trial *trial, int call, enum what what)
{
	if (call == NONE)
		return NULL;
	return rule_on(trial, call, what)
		       ?: nearest_rule(trial, trial->calls.items[call].parent, what);
}

static bool is_selected(const struct trial *trial, int call)
{
	return !rule_on(trial, NONE, FILTER) || nearest_rule(trial, call, FILTER);
}

static bool is_outermost_match(const struct trial *trial, const struct model_rule *rule, int call)
{
	for (int above = trial->calls.items[call].parent; above != NONE;
	     above = trial->calls.items[above].parent) {
		if (applies(trial, rule, above) && is_selected(trial, above))
			return false;
	}
	return applies(trial, rule, call) && is_selected(trial, call);
}

/* The levels that may be shown from this call down. Its callers must have been judged. */
static int levels_left(const struct trial *trial, int call)
{
	int parent = trial->calls.items[call].parent;
	const struct model_rule *own_depth = rule_on(trial, call, DEPTH);

	vector_for_each(rule, &trial->rules) {
		if ((rule->what == FILTER || rule->what == DEPTH) &&
		    is_outermost_match(trial, rule, call))
			return own_depth ? own_depth->value : trial->depth;
	}
	if (parent == NONE)
		return is_selected(trial, call) ? trial->depth : 0;
	return levels_left(trial, parent) - trial->calls.items[parent].is_visible;
}

static bool is_switched_on(const struct trial *trial, int call)
{
	for (; call >= 0; call--) {
		const struct model_rule *rule = rule_among(trial, call, TRACE_ON, FINISH);

		if (rule && rule->what != FINISH)
			return rule->what == TRACE_ON;
	}
	return !trial->options.start_off;
}

/* The index of the last event that counts. */
static size_t last_event(const struct trial *trial)
{
	for (int call = 0; call < (int)trial->calls.count; call++) {
		const struct model_rule *rule = rule_among(trial, call, TRACE_ON, FINISH);

		if (rule && rule->what == FINISH)
			return trial->calls.items[call].entry;
	}
	return trial->events.count - 1;
}

static uint64_t clipped_time(const struct trial *trial, size_t event)
{
	event = MIN(event, last_event(trial));
	return MAX(MIN(trial->events.items[event].time, trial->to), trial->from);
}

static bool is_in_window(const struct trial *trial, const struct call *call)
{
	size_t last = last_event(trial);

	return call->entry <= last && trial->events.items[call->entry].time <= trial->to &&
	       trial->events.items[MIN(call->exit, last)].time >= trial->from;
}

static bool is_thread_wanted(const struct trial *trial, const struct event *event)
{
	return trial->thread_wanted == NONE || trial->thread_wanted == (int)event->thread;
}

static void judge(struct trial *trial, int index)
{
	struct call *call = &trial->calls.items[index];
	const struct model_rule *time = nearest_rule(trial, index, TIME);
	const struct model_rule *size = nearest_rule(trial, index, SIZE);
	uint64_t duration = clipped_time(trial, call->exit) - clipped_time(trial, call->entry);

	if (nearest_rule(trial, index, NOTRACE) || !is_switched_on(trial, index) ||
	    !is_thread_wanted(trial, entry_of(trial, index)))
		return;
	call->is_visible = levels_left(trial, index) > 0 && !rule_on(trial, index, HIDE) &&
			   10 * ((int)entry_of(trial, index)->function + 1) >=
				   (size ? size->value : trial->size);

	bool counts = rule_on(trial, NONE, CALLER) ? rule_on(trial, index, CALLER) != NULL
						   : call->is_visible;

	call->earns_place = is_in_window(trial, call) &&
			    ((counts && (int)duration >= (time ? time->value : trial->time)) ||
			     (call->is_visible && rule_on(trial, index, TRACE)));
	for (; call->earns_place && index != NONE; index = trial->calls.items[index].parent)
		trial->calls.items[index].is_kept = trial->calls.items[index].is_visible;
}

static uint64_t running_time(const struct trial *trial, const struct call *call)
{
	uint64_t sum = 0;

	for (size_t i = call->entry; i < call->exit; i++) {
		const struct event *event = &trial->events.items[i];

		if (event->kind != EVENT_SUSPEND && is_thread_wanted(trial, event))
			sum += clipped_time(trial, i + 1) - clipped_time(trial, i);
	}
	return sum;
}

static void put_entry(struct text *out, uint32_t depth, uint64_t time, size_t entry)
{
	text_printf(out, "%*s%" PRIu64 " event %zu {\n", (int)depth, "", time, entry);
}

static void put_exit(struct text *out, const struct event *exit)
{
	text_printf(out, "%*s%" PRIu64 " } %c total %" PRIu64 " self %" PRIu64 "\n",
		    (int)exit->depth, "", exit->time, 'a' + exit->function, exit->duration,
		    exit->self);
}

/* Returns the running time of the outermost calls that it has put. */
static uint64_t put_callees(const struct trial *trial, int parent, uint32_t depth, struct text *out)
{
	uint64_t sum = 0;

	for (int index = parent + 1; index < (int)trial->calls.count; index++) {
		const struct call *call = &trial->calls.items[index];

		if (call->parent != parent)
			continue;
		if (!call->is_kept) {
			sum += put_callees(trial, index, depth, out);
			continue;
		}

		struct event exit = {
			.time = clipped_time(trial, call->exit),
			.depth = depth,
			.function = entry_of(trial, index)->function,
		};

		put_entry(out, depth, clipped_time(trial, call->entry), call->entry);
		exit.duration = exit.time - clipped_time(trial, call->entry);
		exit.self = running_time(trial, call) - put_callees(trial, index, depth + 1, out);
		put_exit(out, &exit);
		sum += running_time(trial, call);
	}
	return sum;
}

/* The engine */

static struct filter *bind_rules(const struct trial *trial, const struct filter_rules *rules)
{
	struct filter *filter = filter_create(rules, START_TIME);

	for (uint32_t i = 0; i < FUNCTIONS; i++) {
		char name[] = {(char)('a' + i), '\0'};
		struct trace_function function = {
			.symbol = name, .name = name, .size = 10 * (i + 1)};

		filter_add_function(filter, &function, "program");
	}
	filter_add_thread(filter, &(struct trace_thread){.tid = 1});
	filter_add_thread(filter, &(struct trace_thread){.tid = 2});
	vector_for_each(event, &trial->events) {
		if (event->kind == EVENT_ENTRY && filter_switch_of(filter, event))
			filter_switch(filter, filter_switch_of(filter, event), event->time);
	}
	return filter;
}

static void put_kept(const struct event *kept, size_t count, uint64_t *now, struct text *out)
{
	for (const struct event *event = kept; count--; event++) {
		assert_true(event->time >= *now);
		*now = event->time;
		if (event->kind == EVENT_ENTRY)
			put_entry(out, event->depth, event->time, *(const size_t *)event->payload);
		else if (event->kind == EVENT_EXIT)
			put_exit(out, event);
	}
}

/* An entry's payload is its index, in memory that the next batch uses again. */
static void run_engine(struct trial *trial, const struct filter *filter, struct text *out)
{
	struct stream_filter *stream = stream_filter_create(filter);
	size_t payloads[16];
	uint64_t now = 0;

	for (size_t done = 0; done < trial->events.count;) {
		struct event *batch = trial->events.items + done;
		size_t wanted = 1 + below(trial, ARRAY_SIZE(payloads));
		size_t count = MIN(wanted, trial->events.count - done);
		const struct event *kept;

		for (size_t i = 0; i < count; i++) {
			payloads[i] = done++;
			batch[i].payload = (const uint8_t *)&payloads[i];
			batch[i].payload_size = sizeof(payloads[i]);
		}
		count = stream_filter_run(stream, batch, count, &kept);
		put_kept(kept, count, &now, out);
	}
	stream_filter_destroy(stream);
}

static void trial_deinit(struct trial *trial)
{
	vector_deinit(&trial->events);
	vector_deinit(&trial->calls);
	vector_deinit(&trial->rules);
	vector_deinit(&trial->options.texts);
	string_vector_deinit(&trial->texts);
}

/* Returns whether any call was kept. */
static bool check_seed(unsigned int seed)
{
	struct trial trial = {.random = {seed >> 16, seed, seed * 40503}, .now = START_TIME};
	AUTO_TEXT struct text expected = {0};
	AUTO_TEXT struct text actual = {0};
	struct filter_rules *rules;

	for (int count = 1 + below(&trial, 3); count; count--)
		add_call(&trial, NONE, 0);
	choose_options(&trial);
	for (int call = 0; call < (int)trial.calls.count; call++)
		judge(&trial, call);
	put_callees(&trial, NONE, 0, &expected);

	assert_no_error(filter_rules_create(&trial.options, &rules));
	struct filter *filter = bind_rules(&trial, rules);

	run_engine(&trial, filter, &actual);
	if (strcmp(text_string(&expected), text_string(&actual)) != 0) {
		vector_for_each(text, &trial.texts)
			print_error("%s\n", *text);
		fail_msg("seed %u\nmodel:\n%sengine:\n%s", seed, expected.data, actual.data);
	}
	filter_destroy(filter);
	filter_rules_destroy(rules);
	trial_deinit(&trial);
	return expected.length;
}

static void test_engine_agrees_with_the_model(void **state)
{
	unsigned int with_calls = 0;

	(void)state;
	for (unsigned int seed = 0; seed < SEEDS; seed++)
		with_calls += check_seed(seed);
	assert_true(with_calls > SEEDS / 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(test_engine_agrees_with_the_model)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
