/* The index must give the lines that one reading from the start gives, whatever it seeks. */
#include "tests/unit/trace_builder.h"
#include "tests/unit/trace_checks.h"
#include "utils/analysis/line_index.h"
#include "utils/analysis/slowest.h"

#define EVENTS 40000
#define SLOW_CALLS 7

struct plain_line {
	enum line_kind kind;
	struct event first;
	uint64_t duration;
	uint8_t argument;
	uint64_t partner;
	uint64_t parent;
	uint64_t slowest_child;
	uint64_t child_duration;
};

struct model {
	VECTOR(struct plain_line) lines;
	VECTOR(uint64_t) open;
	struct line_maker maker;
	struct line_index *index;
};

static void add_event(struct trace_builder *builder, uint64_t *seed, uint64_t time, size_t *depth)
{
	static const char *const names[] = {"a", "a", "a", "b", "b", "c", "d"};
	uint8_t argument = random_below(seed, 256);
	const char *name = random_below(seed, 3000) ? names[argument % ARRAY_SIZE(names)] : "rare";

	if (!random_below(seed, 500)) {
		builder_event(builder,
			      (struct event){.kind = EVENT_MARK, .time = time, .duration = 10});
	} else if (random_below(seed, 24) < *depth) {
		builder_exit(builder, time);
		--*depth;
	} else {
		builder_event(builder, (struct event){.time = time,
						      .function = builder_function(builder, name),
						      .payload = &argument,
						      .payload_size = argument % 2});
		++*depth;
	}
}

/* Many events share a time, and the last calls never end. */
static struct trace *make_trace(struct trace_builder *builder)
{
	uint64_t seed = 5;
	uint64_t time = 1000;
	size_t depth = 0;

	trace_writer_add_fact(builder->writer,
			      &(struct trace_fact){"recording", "hook cost inside", "2.5 ns"});
	trace_writer_add_fact(builder->writer,
			      &(struct trace_fact){"recording", "hook cost outside", "3.0 ns"});
	for (size_t i = 0; i < EVENTS; i++) {
		time += random_below(&seed, 3) * TRACE_CLOCK_STEP;
		add_event(builder, &seed, time, &depth);
		if (!random_below(&seed, i < EVENTS / 2 ? 500 : 8000))
			builder_flush(builder);
	}
	return builder_open(builder);
}

static void take_line(void *context, const struct call_line *line)
{
	struct model *model = context;
	uint64_t number = model->lines.count;
	uint64_t opening =
		line->kind == LINE_CLOSE ? model->open.items[--model->open.count] : number;
	uint64_t parent = model->open.count ? *vector_last(&model->open) : NO_LINE;

	*vector_add(&model->lines) = (struct plain_line){
		.kind = line->kind,
		.first = *line->first,
		.duration = line->exit ? line->exit->duration : 0,
		.argument = line->first->payload_size ? *line->first->payload : 0,
		.partner = opening,
		.parent = parent,
		.slowest_child = NO_LINE,
	};
	model->lines.items[opening].partner = number;
	if (line->kind == LINE_OPEN)
		vector_push(&model->open, number);
	if (!line->exit || parent == NO_LINE)
		return;
	struct plain_line *caller = &model->lines.items[parent];

	if (caller->slowest_child == NO_LINE || line->exit->duration > caller->child_duration) {
		caller->slowest_child = opening;
		caller->child_duration = line->exit->duration;
	}
}

static bool take_batch(void *context, const struct batch *batch)
{
	struct model *model = context;

	line_maker_add(&model->maker, batch);
	line_index_add(model->index, batch);
	return true;
}

static void check_line(const struct model *model, uint64_t number)
{
	const struct plain_line *expected = &model->lines.items[number];
	struct call_line line = line_index_get(model->index, 0, number);

	assert_int_equal(line.kind, expected->kind);
	assert_int_equal(line.first->time, expected->first.time);
	assert_int_equal(line.first->function, expected->first.function);
	assert_int_equal(line.first->depth, expected->first.depth);
	assert_int_equal(line.exit ? line.exit->duration : 0, expected->duration);
	assert_int_equal(line.first->payload_size ? *line.first->payload : 0, expected->argument);
	assert_int_equal(line_index_partner(model->index, 0, number), expected->partner);
	assert_int_equal(line_index_parent(model->index, 0, number), expected->parent);
	if (line.kind == LINE_OPEN)
		assert_int_equal(line_index_slowest_child(model->index, 0, number),
				 expected->slowest_child);
}

static bool is_mark(void *context, const struct call_line *line)
{
	(void)context;
	return line->kind == LINE_MARK;
}

static void check_search(const struct model *model, const struct trace *trace,
			 enum direction direction)
{
	AUTO_FREE bool *functions = xcalloc(trace->functions.count, sizeof(*functions));
	const struct line_search search = {
		.functions = functions, .in_marks = true, .matches_words = is_mark};
	uint64_t count = model->lines.count;
	uint64_t last = count / 2;

	for (size_t i = 0; i < trace->functions.count; i++)
		functions[i] = strcmp(trace->functions.items[i].name, "rare") == 0;
	for (uint64_t i = 1; i <= count; i++) {
		uint64_t number = (count + count / 2 + direction * i) % count;
		const struct event *event = &model->lines.items[number].first;

		if (event->kind == EVENT_MARK ||
		    (event->kind == EVENT_ENTRY && functions[event->function])) {
			assert_int_equal(
				line_index_search(model->index, 0, last, direction, &search),
				number);
			last = number;
		}
	}
}

static void check_slow_lines(const struct model *model, const struct reader *reader,
			     const struct slow_lines *slow)
{
	for (uint32_t name_id = 0; name_id < slow->lists.count; name_id++) {
		const struct slow_list *list = &slow->lists.items[name_id];
		struct slowest slowest;

		slowest_init(&slowest, reader->trace, name_id, SLOW_CALLS);
		assert_no_error(slowest_read(&slowest, reader));
		assert_int_equal(list->calls.count, slowest.calls.count);
		for (size_t i = 0; i < list->calls.count; i++)
			assert_int_equal(model->lines.items[list->calls.items[i].number].duration,
					 slowest.calls.items[i].exit.duration);
		slowest_deinit(&slowest);
	}
}

static void check_reader(const struct reader *reader, bool no_merge)
{
	struct model model = {.maker = {.take = take_line,
					.context = &model,
					.no_merge = no_merge,
					.trace = reader->trace}};
	struct slow_lines slow;

	slow_lines_init(&slow, reader->trace, SLOW_CALLS);
	model.index = line_index_create(reader, no_merge, &slow);
	assert_no_error(reader_by_stream(reader, take_batch, &model));
	line_index_finish(model.index);
	slow_lines_finish(&slow);
	assert_true(model.lines.count > 20);
	assert_int_equal(line_index_count(model.index, 0), model.lines.count);
	for (uint64_t number = model.lines.count; number--;)
		check_line(&model, number);
	line_index_trim(model.index);
	check_search(&model, reader->trace, FORWARD);
	check_search(&model, reader->trace, BACKWARD);
	check_slow_lines(&model, reader, &slow);
	line_index_destroy(model.index);
	slow_lines_deinit(&slow);
	line_maker_deinit(&model.maker);
	vector_deinit(&model.lines);
	vector_deinit(&model.open);
}

static void test_lines_do_not_depend_on_seeking(void **state)
{
	struct reader reader = {.trace = make_trace(*state)};

	check_reader(&reader, false);
	check_reader(&reader, true);
	assert_no_error(reader_compensate(&reader));
	check_reader(&reader, false);
}

static void test_filters_that_remember(void **state)
{
	static const struct rule_text filters[] = {
		{RULE_TIME, "40ns", NULL},
		{RULE_TIME, "5us", NULL},
		{RULE_CALLER, "d", NULL},
		{RULE_CALLER, "rare", NULL},
		{RULE_FILTER, "c", NULL},
		{RULE_HIDE, "a", NULL},
		{RULE_DEPTH, "11", NULL},
		{RULE_RANGE, "50us~300us", NULL},
		{RULE_TRIGGER, "rare@trace_off;d@trace_on", NULL},
	};
	struct trace *trace = make_trace(*state);

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		struct filter_options options = {0};
		struct filter_rules *rules;
		struct reader reader;

		vector_push(&options.texts, filters[i]);
		assert_no_error(filter_rules_create(&options, &rules));
		assert_no_error(reader_init(&reader, trace, rules));
		if (i % 2)
			assert_no_error(reader_compensate(&reader));
		check_reader(&reader, false);
		reader_deinit(&reader);
		filter_rules_destroy(rules);
		vector_deinit(&options.texts);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILDER_TEST(test_lines_do_not_depend_on_seeking),
		BUILDER_TEST(test_filters_that_remember),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
