/* What a recording is asked to do. */
#pragma once

#include "utils/filter/rules.h"
#include "utils/kernel/settings.h"
#include "utils/record/child.h"
#include "utils/symbols/demangle.h"

struct record_settings {
	const char *directory;
	char *const *program;                /* its name and arguments, ended by NULL */
	char *const *command_line;           /* ftr's own */
	const char *runtime_folder;          /* or NULL to look beside ftr */
	const struct launcher *launcher;     /* or NULL */
	const struct patch_witness *witness; /* or NULL */
	const struct filter_options *filter;
	struct kernel_settings kernel;
	enum demangle_style demangle; /* of the names that patterns see */
	uint64_t buffer_size;         /* bytes for each thread; 0 for the default */
	uint64_t ring_size;           /* of the flight recorder; 0 without it */
	uint64_t max_size;            /* of the trace; 0 for any */
	uint32_t max_threads;         /* 0 for the default */
	uint32_t string_limit;        /* 0 for the default */
	unsigned int topdown;         /* the level, or 0 */
	bool uses_system_clock;
	bool dereference;
	bool entries_only;
	bool counts_only;
	bool with_locations;
	bool without_randomization;
	bool nests_library_calls;
	bool culls;
	bool keeps_hooks; /* even those that the filters rule out */
	bool is_verbose;
	bool prints_afterwards; /* so ftr must keep its stdout */
};

/* Refuses options that do not go together. */
MUST_CHECK struct error *record_settings_check(const struct record_settings *settings);
