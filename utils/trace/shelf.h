/*
 * Keeps small blocks of bytes that grow in number with a trace's length. All but the first few go
 * to an unnamed file in TMPDIR. If that cannot be written, they stay in memory too.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "utils/base/text.h"

/* All zeros is empty. */
struct shelf {
	struct text memory;
	bool has_tried_file;
	int fd; /* negative if that failed */
	uint64_t file_size;
};

struct shelf_place {
	uint64_t offset;
	uint32_t size;
	bool is_in_file;
};

void shelf_deinit(struct shelf *shelf);
struct shelf_place shelf_put(struct shelf *shelf, const void *bytes, uint32_t size);
/* Any thread may call it. It aborts if the file cannot be read, as a failed allocation does. */
void shelf_get(const struct shelf *shelf, struct shelf_place place, void *out);
