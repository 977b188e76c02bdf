/* Finds, in each file, the functions at which stepping starts. */
#pragma once

#include "utils/base/map.h"
#include "utils/filter/rules.h"
#include "utils/symbols/demangle.h"

enum target_role {
	TARGET_SELECTED, /* by -F */
	TARGET_LOADER,   /* called whenever libraries have come or gone */
	TARGET_EDITOR,   /* by libmcount before and after it patches a file */
};

struct target {
	uint64_t file_offset;
	enum target_role role;
};

struct target_file {
	char *path;
	VECTOR(struct target) targets;
};

/* The files that were looked at stay as long as the process. */
struct targets {
	const struct filter_rules *rules;
	enum demangle_style demangle;
	struct string_map files; /* by path */
};

/* A file that cannot be read has none. */
const struct target_file *targets_in(struct targets *targets, const char *path);
