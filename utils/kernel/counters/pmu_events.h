/* Finds the events of each source in what the kernel says of the CPU in sysfs. */
#pragma once

#include "libmcount/counter_plan.h"
#include "utils/base/error.h"

#define PMU_DEVICES "/sys/bus/event_source/devices"

struct pmu_events {
	enum counter_source source;
	struct counter_group group;
	double scales[MAX_COUNTERS]; /* what one count stands for */
};

/* For pmu-cycle, pmu-cache and pmu-branch. What sysfs does not name, the kernel is left to choose.
 */
void pmu_events_find(const char *devices, enum counter_source source, struct pmu_events *events);
/* `level` is 1 or 2. */
MUST_CHECK struct error *pmu_events_find_topdown(const char *devices, unsigned int level,
						 struct pmu_events *events);

/* Opens the group for a moment, to say why the program will not be able to. */
MUST_CHECK struct error *pmu_events_try(const struct pmu_events *events);
