/* What sysfs says of a PMU, in its folder under /sys/bus/event_source/devices. */
#pragma once

#include <stdint.h>

/* The first line of FOLDER/BELOWNAME, for the caller to free. NULL if there is no such file. */
char *pmu_read(const char *folder, const char *below, const char *name);

/* The bits of an event's `config` that hold this term. 0 if the kernel does not put it there. */
uint64_t pmu_term_mask(const char *folder, const char *term);
