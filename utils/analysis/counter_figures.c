#include "utils/analysis/counter_figures.h"

#include <math.h>

#include "utils/base/units.h"

#define NUMBER(name, title)                            \
	{                                              \
		name, title, 10, FIELD_NUMBER, 0, NULL \
	}
#define PERCENT(name, title)                           \
	{                                              \
		name, title, 7, FIELD_PERCENT, 0, NULL \
	}
#define CATEGORY(category) [COUNTER_TOPDOWN + TOPDOWN_##category]

static const struct field columns[COUNTER_FIELDS] = {
	[COUNTER_TOTAL] = {"total", "Total time", DURATION_WIDTH, FIELD_DURATION, 0, NULL},
	[COUNTER_CALLS] = {"call", "Calls", 10, FIELD_NUMBER, 0, "calls"},
	[COUNTER_MISSING] = NUMBER("missing", "Missing"),
	[COUNTER_COVERAGE] = PERCENT("counted", "Counted"),
	[COUNTER_VMSIZE] = NUMBER("vmsize", "VM size"),
	[COUNTER_VMRSS] = NUMBER("vmrss", "Resident"),
	[COUNTER_SHARED] = NUMBER("shared", "Shared"),
	[COUNTER_MAJOR] = NUMBER("major", "Major faults"),
	[COUNTER_MINOR] = NUMBER("minor", "Minor faults"),
	[COUNTER_CYCLES] = NUMBER("cycles", "Cycles"),
	[COUNTER_INSTRUCTIONS] = NUMBER("instructions", "Instructions"),
	[COUNTER_IPC] = {"ipc", "IPC", 5, FIELD_NUMBER, 0, NULL},
	[COUNTER_CACHE_REFERENCES] = NUMBER("cache-refers", "Cache refs"),
	[COUNTER_CACHE_MISSES] = NUMBER("cache-misses", "Cache misses"),
	[COUNTER_CACHE_HITS] = PERCENT("hit", "Hits"),
	[COUNTER_BRANCHES] = NUMBER("branches", "Branches"),
	[COUNTER_BRANCH_MISSES] = NUMBER("branch-misses", "Branch misses"),
	[COUNTER_PREDICTED] = PERCENT("predict", "Predicted"),
	CATEGORY(FRONTEND) = PERCENT("frontend", "Frontend Bound"),
	CATEGORY(BAD_SPECULATION) = PERCENT("bad-speculation", "Bad Speculation"),
	CATEGORY(BACKEND) = PERCENT("backend", "Backend Bound"),
	CATEGORY(RETIRING) = PERCENT("retiring", "Retiring"),
	CATEGORY(FETCH_LATENCY) = PERCENT("fetch-latency", "Fetch Latency"),
	CATEGORY(FETCH_BANDWIDTH) = PERCENT("fetch-bandwidth", "Fetch Bandwidth"),
	CATEGORY(MISPREDICTS) = PERCENT("branch-mispredicts", "Branch Mispredicts"),
	CATEGORY(MACHINE_CLEARS) = PERCENT("machine-clears", "Machine Clears"),
	CATEGORY(CORE) = PERCENT("core-bound", "Core Bound"),
	CATEGORY(MEMORY) = PERCENT("memory-bound", "Memory Bound"),
	CATEGORY(LIGHT_OPERATIONS) = PERCENT("light-operations", "Light Operations"),
	CATEGORY(HEAVY_OPERATIONS) = PERCENT("heavy-operations", "Heavy Operations"),
};

const struct field_set counter_fields = {columns, COUNTER_FIELDS, "func"};

/* Where uftrace's replay has another word than the field's name. */
static const char *const replay_words[COUNTER_FIELDS] = {
	[COUNTER_IPC] = "IPC",
	[COUNTER_CACHE_REFERENCES] = "refers",
	[COUNTER_CACHE_MISSES] = "misses",
	[COUNTER_BRANCHES] = "branch",
	[COUNTER_BRANCH_MISSES] = "misses",
};

static const struct {
	enum counter_field first;
	unsigned int count;
} source_fields[COUNTER_SOURCES] = {
	[COUNTERS_STATM] = {COUNTER_VMSIZE, 3},
	[COUNTERS_PAGE_FAULT] = {COUNTER_MAJOR, 2},
	[COUNTERS_CYCLE] = {COUNTER_CYCLES, 3},
	[COUNTERS_CACHE] = {COUNTER_CACHE_REFERENCES, 3},
	[COUNTERS_BRANCH] = {COUNTER_BRANCHES, 3},
	[COUNTERS_TOPDOWN_CLASSIC] = {COUNTER_TOPDOWN, TOPDOWN_LEVEL_1},
	[COUNTERS_TOPDOWN_1] = {COUNTER_TOPDOWN, TOPDOWN_LEVEL_1},
	[COUNTERS_TOPDOWN_2] = {COUNTER_TOPDOWN, TOPDOWN_CATEGORIES},
};

static const char *const reasons[READING_STATES] = {
	[READING_FAILED] = "the counters could not be read",
	[READING_REPLACED] = "the counters were closed, or the call changed threads",
	[READING_NO_ENTRY] = "its entry was not read here",
	[READING_NO_EXIT] = "its return was not seen",
	[READING_NOT_RUNNING] = "other events had the PMU",
};

uint32_t counter_source_fields(enum counter_source source)
{
	return (FIELD_BIT(source_fields[source].count) - 1) << source_fields[source].first;
}

static void topdown_figures(enum counter_source source, const int64_t *values, double *own)
{
	size_t known = topdown_shares(source, values, own);

	for (size_t i = 0; i < source_fields[source].count; i++)
		own[i] = i < known ? 100 * own[i] : NAN;
}

void counter_figures(enum counter_source source, const int64_t *values, double *figures)
{
	double *own = figures + source_fields[source].first;

	if (is_topdown_source(source)) {
		topdown_figures(source, values, own);
		return;
	}
	for (size_t i = 0; i < counter_source_values(source); i++)
		own[i] = (double)values[i];
	if (source == COUNTERS_CYCLE)
		own[2] = own[0] > 0 ? own[1] / own[0] : NAN;
	else if (is_perf_source(source))
		own[2] = own[0] > 0 && own[1] <= own[0] ? 100 * (1 - own[1] / own[0]) : NAN;
}

void text_counter_figure(struct text *out, enum counter_field field, double figure, bool with_sign)
{
	bool is_memory = FIELD_BIT(field) & counter_source_fields(COUNTERS_STATM);

	if (columns[field].type == FIELD_DURATION)
		text_duration(out, (uint64_t)fmin(figure, (double)INT64_MAX));
	else if (columns[field].type == FIELD_PERCENT)
		text_printf(out, "%.2f%%", figure);
	else if (field == COUNTER_IPC)
		text_printf(out, "%.2f", figure);
	else
		text_printf(out, with_sign ? "%+.0f%s" : "%.0f%s", figure, is_memory ? "KB" : "");
}

static void describe_figures(struct text *out, const struct reading *reading)
{
	uint32_t fields = counter_source_fields(reading->source);
	double figures[COUNTER_FIELDS] = {0};
	size_t start = out->length;

	counter_figures(reading->source, reading->values, figures);
	if (!reading->is_change)
		fields &= ~(FIELD_BIT(COUNTER_IPC) | FIELD_BIT(COUNTER_CACHE_HITS) |
			    FIELD_BIT(COUNTER_PREDICTED));
	fields_for_each(i, fields) {
		if (isnan(figures[i]))
			continue;
		text_printf(out, "%s%s=", out->length > start ? " " : "",
			    replay_words[i] ?: columns[i].name);
		text_counter_figure(out, i, figures[i], reading->is_change);
	}
	if (out->length == start)
		text_puts(out, "missing: the slots do not add up");
	else if (reading->coverage < FULL_COVERAGE)
		text_printf(out, ", scaled up from %.2f%% of the time",
			    100.0 * reading->coverage / FULL_COVERAGE);
}

void describe_reading(struct text *out, const struct reading *reading)
{
	text_printf(out, "%s:%s (", reading->is_change ? "diff" : "read",
		    counter_source_name(reading->source));
	if (reading->state == READING_TAKEN)
		describe_figures(out, reading);
	else
		text_printf(out, "missing: %s", reasons[reading->state]);
	text_putc(out, ')');
}
