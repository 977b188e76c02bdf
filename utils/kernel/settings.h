/* What a recording asks of the kernel. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct kernel_settings {
	bool traces_calls;       /* -k; a depth in the filter's options implies it */
	uint64_t buffer_size;    /* bytes for each CPU; 0 for the default */
	const char *tracepoints; /* -E: patterns, joined by commas; or NULL */
};
