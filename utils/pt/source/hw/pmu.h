/* What the kernel says of the CPU's Intel PT in sysfs, and the events that ask for it. */
#pragma once

#include <stdbool.h>

#include "utils/base/error.h"
#include "utils/pt/perf/format.h"

#define PMU_FOLDER "/sys/bus/event_source/devices/intel_pt"

struct pmu_wishes {
	const char *folder;
	const char *config; /* as in `cyc,mtc_period=3,k`, or NULL */
	bool is_snapshot;
	bool with_hooks;
};

struct pmu_setup {
	struct perf_event_attr packets;
	/* Tasks and mappings have an event of their own, as a full buffer turns the other off. */
	struct perf_event_attr sideband;
	struct auxtrace_info info; /* but for the conversion of times */
};

MUST_CHECK struct error *pmu_check(const char *folder);
/* Refuses what is unknown, and what this CPU cannot do. */
MUST_CHECK struct error *pmu_setup_init(struct pmu_setup *setup, const struct pmu_wishes *wishes);
