/* What all users of perf events need. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "utils/base/error.h"

/* The descriptor, which is closed on exec, or -1 with errno set. */
int perf_open(const struct perf_event_attr *attributes, pid_t pid, int cpu, int group);

/* Says why perf_open failed with this errno, and what to do. */
MUST_CHECK struct error *perf_refusal(int errno_value);
