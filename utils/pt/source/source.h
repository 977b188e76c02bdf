/* What makes PT packets while a program runs. Each kind appends them to a perf.data. */
#pragma once

#include "utils/record/settings.h"

/* Where the traced kernel shows its code. */
#define KERNEL_ROOT "/proc"

struct source_settings {
	const struct record_settings *record;
	const struct filter_rules *rules;
	const char *program; /* its path */
	const char *packets; /* the absolute path of an empty file */
	const char *pmu_folder;
	const char *config; /* --pt-config, or NULL */
	bool is_snapshot;
	bool with_hooks; /* libmcount runs in the program */
};

struct source_outcome {
	uint64_t lost_threads;
	uint64_t lost_programs;
	uint64_t left_running;
	int write_failure;    /* errno, if packets did not reach the file */
	int64_t clock_offset; /* from CLOCK_MONOTONIC to the packets' clock */
	bool has_kernel;
};

struct pt_source {
	struct launcher launcher;
	/* True while a traced process is alive. */
	bool (*is_busy)(struct pt_source *source);
	/* Saves the rest and frees the source. An error means that nothing was traced. */
	struct error *(*finish)(struct pt_source *source, struct source_outcome *outcome);
};

typedef struct error *source_create_fn(const struct source_settings *settings,
				       struct pt_source **source);

MUST_CHECK source_create_fn hardware_source_create;
MUST_CHECK source_create_fn emulator_source_create;
MUST_CHECK source_create_fn stepping_source_create;

/* Says why the emulator cannot be used, if it cannot. `runtime_folder` may be NULL. */
MUST_CHECK struct error *emulator_check(const char *runtime_folder);
