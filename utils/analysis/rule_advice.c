#include "utils/analysis/rule_advice.h"

#include "utils/analysis/fields.h"
#include "utils/base/units.h"

static void audit_functions(struct pattern_audit *audit, const struct trace *trace)
{
	vector_for_each(function, &trace->functions) {
		const struct function_names names = {
			.symbol = function->symbol,
			.name = function->name,
			.module = trace->modules.items[function->module].name,
			.is_library_call = function->is_library_call,
		};

		if (!pattern_audit_see(audit, &names))
			return;
	}
}

/* A number without a unit is a timestamp, and is easily meant for seconds from the start. */
static void describe_empty_range(const struct reader *reader, string_vector *sentences)
{
	const struct trace *trace = reader->trace;
	AUTO_TEXT struct text sentence = {0};
	uint64_t from;
	uint64_t to;

	filter_window(reader->filter, &from, &to);
	if (!trace->event_count || (from <= trace->end_time && to >= trace->start_time))
		return;
	text_puts(&sentence, "-r lies outside the trace, which lasts ");
	text_duration_short(&sentence, trace->end_time - trace->start_time);
	text_puts(&sentence, " and has the timestamps ");
	text_timestamp(&sentence, trace->start_time, 0);
	text_putc(&sentence, '~');
	text_timestamp(&sentence, trace->end_time, 0);
	text_puts(&sentence, "; a time with a unit counts from its start");
	vector_push(sentences, xstrdup(text_string(&sentence)));
}

void describe_idle_rules(const struct filter_rules *rules, const struct reader *reader,
			 const struct trace *other, string_vector *sentences)
{
	struct pattern_audit *audit = pattern_audit_create(rules);

	audit_functions(audit, reader->trace);
	if (other)
		audit_functions(audit, other);
	pattern_audit_describe(audit, sentences);
	pattern_audit_destroy(audit);
	if (!reader->filter)
		return;
	filter_describe_idle_rules(reader->filter, sentences);
	describe_empty_range(reader, sentences);
}
