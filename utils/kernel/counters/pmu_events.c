#include "utils/kernel/counters/pmu_events.h"

#include <errno.h>

#include "utils/base/memory.h"
#include "utils/kernel/perf.h"
#include "utils/kernel/pmu_files.h"
#include "utils/trace/reading.h"

#define NO_PMU                                                                                \
	"this machine has no PMU, as is usual in a virtual machine; use bare metal, or have " \
	"the hypervisor pass the counters through"

static const char *const event_names[COUNTER_SOURCES][MAX_COUNTERS] = {
	[COUNTERS_CYCLE] = {"cpu-cycles", "instructions"},
	[COUNTERS_CACHE] = {"cache-references", "cache-misses"},
	[COUNTERS_BRANCH] = {"branch-instructions", "branch-misses"},
	[COUNTERS_TOPDOWN_CLASSIC] = {"topdown-total-slots", "topdown-slots-issued",
				      "topdown-slots-retired", "topdown-fetch-bubbles",
				      "topdown-recovery-bubbles"},
	[COUNTERS_TOPDOWN_1] = {"slots", "topdown-retiring", "topdown-bad-spec", "topdown-fe-bound",
				"topdown-be-bound"},
	[COUNTERS_TOPDOWN_2] = {"slots", "topdown-retiring", "topdown-bad-spec", "topdown-fe-bound",
				"topdown-be-bound", "topdown-heavy-ops", "topdown-br-mispredict",
				"topdown-fetch-lat", "topdown-mem-bound"},
};

static const uint64_t generic_events[COUNTER_SOURCES][2] = {
	[COUNTERS_CYCLE] = {PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS},
	[COUNTERS_CACHE] = {PERF_COUNT_HW_CACHE_REFERENCES, PERF_COUNT_HW_CACHE_MISSES},
	[COUNTERS_BRANCH] = {PERF_COUNT_HW_BRANCH_INSTRUCTIONS, PERF_COUNT_HW_BRANCH_MISSES},
};

/* A CPU with two kinds of core has top-down on the large ones. NULL if there is no PMU. */
static char *find_folder(const char *devices)
{
	static const char *const names[] = {"cpu", "cpu_core"};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		AUTO_FREE char *type = pmu_read(devices, names[i], "/type");

		if (type)
			return xasprintf("%s/%s", devices, names[i]);
	}
	return NULL;
}

/* Spreads the value over the bits of the mask. False if it does not fit. */
static bool place_term(uint64_t mask, uint64_t value, uint64_t *config)
{
	for (uint64_t left = mask; left; left &= left - 1, value >>= 1)
		*config |= (value & 1) << __builtin_ctzll(left);
	return mask && !value;
}

/*
 * With hyper-threads, older cores' events have `any`, which counts both threads of the core and
 * gives each half the slots. A function has one thread, which is given them all.
 */
static bool apply_term(const char *folder, char *term, uint64_t *config, double *scale)
{
	const char *name = strsep(&term, "=");
	char *end = "";
	uint64_t value = term ? strtoull(term, &end, 0) : 1;

	if (*end || end == term)
		return false;
	if (strcmp(name, "any") != 0)
		return place_term(pmu_term_mask(folder, name), value, config);
	*scale *= value ? 2 : 1;
	return true;
}

/* From terms such as `event=0xd,umask=0x3,cmask=1`. */
static bool find_event(const char *folder, const char *name, uint64_t *config, double *scale)
{
	AUTO_FREE char *terms = pmu_read(folder, "events/", name);
	AUTO_FREE char *scale_name = xasprintf("%s.scale", name);
	AUTO_FREE char *factor = pmu_read(folder, "events/", scale_name);

	*scale = factor ? strtod(factor, NULL) : 1;
	for (char *rest = terms; rest;) {
		if (!apply_term(folder, strsep(&rest, ","), config, scale))
			return false;
	}
	return terms && *scale > 0;
}

static bool find_group(const char *folder, enum counter_source source, struct pmu_events *events)
{
	AUTO_FREE char *type = pmu_read(folder, "", "type");

	*events = (struct pmu_events){
		.source = source,
		.group = {.type = strtoul(type ?: "", NULL, 10),
			  .count = counter_source_values(source)},
	};
	for (size_t i = 0; i < events->group.count; i++) {
		if (!find_event(folder, event_names[source][i], &events->group.configs[i],
				&events->scales[i]))
			return false;
	}
	return true;
}

void pmu_events_find(const char *devices, enum counter_source source, struct pmu_events *events)
{
	AUTO_FREE char *folder = find_folder(devices);
	const uint64_t *generic = generic_events[source];

	if (!folder || !find_group(folder, source, events))
		*events = (struct pmu_events){
			source, {PERF_TYPE_HARDWARE, 2, {generic[0], generic[1]}}, {1, 1}};
}

struct error *pmu_events_find_topdown(const char *devices, unsigned int level,
				      struct pmu_events *events)
{
	AUTO_FREE char *folder = find_folder(devices);

	if (!folder)
		return error_create(ERROR_UNSUPPORTED, NO_PMU);
	if (level == 2 && find_group(folder, COUNTERS_TOPDOWN_2, events))
		return NULL;
	if (!find_group(folder, COUNTERS_TOPDOWN_1, events) &&
	    !find_group(folder, COUNTERS_TOPDOWN_CLASSIC, events))
		return error_create(
			ERROR_UNSUPPORTED,
			"the kernel lists no top-down events in %s/events; use an Intel "
			"Core or Xeon, or read=pmu-cycle, pmu-cache and pmu-branch",
			folder);
	if (level == 2)
		return error_create(ERROR_UNSUPPORTED,
				    "this CPU has only level 1, and level 2 needs Sapphire Rapids, "
				    "Alder Lake or later; use --topdown");
	return NULL;
}

static struct error *refusal(const struct pmu_events *events, size_t index, int errno_value)
{
	if (errno_value == ENOENT && !index && events->source == COUNTERS_CYCLE)
		return error_create(ERROR_UNSUPPORTED, NO_PMU);
	if (errno_value != ENOENT && errno_value != EINVAL && errno_value != EOPNOTSUPP)
		return perf_refusal(errno_value);
	if (events->source != COUNTERS_CYCLE) {
		struct pmu_events cycles;

		/* Every PMU counts these, so they tell whether there is one. */
		pmu_events_find(PMU_DEVICES, COUNTERS_CYCLE, &cycles);
		TRY(pmu_events_try(&cycles));
	}
	return error_create(ERROR_UNSUPPORTED,
			    "this machine's PMU cannot count %s in its group (%s); use another "
			    "counter or another machine",
			    event_names[events->source][index], strerror(errno_value));
}

struct error *pmu_events_try(const struct pmu_events *events)
{
	int fds[MAX_COUNTERS];
	size_t opened = 0;

	for (; opened < events->group.count; opened++) {
		struct perf_event_attr attributes = COUNTER_ATTRIBUTES(&events->group, opened);

		fds[opened] = perf_open(&attributes, 0, -1, opened ? fds[0] : -1);
		if (fds[opened] < 0)
			break;
	}

	int errno_value = errno;

	for (size_t i = 0; i < opened; i++)
		close(fds[i]);
	return opened == events->group.count ? NULL : refusal(events, opened, errno_value);
}
