/*
 * Counts durations in bounded memory. Each power of two is split into 64 buckets, so a percentile
 * is within 0.8% of a true one. All zeros is an empty histogram.
 */
#pragma once

#include <stdint.h>

#include "utils/base/vector.h"

#define HISTOGRAM_PRECISION 6 /* bits kept after the leading one */

struct histogram {
	VECTOR(uint64_t) counts; /* by bucket, from `first_bucket` on */
	uint32_t first_bucket;
};

void histogram_deinit(struct histogram *histogram);
void histogram_add(struct histogram *histogram, uint64_t value);
void histogram_merge(struct histogram *histogram, const struct histogram *other);

/* The middle of the bucket that holds the value of this rank, counting from 1. */
uint64_t histogram_value_at(const struct histogram *histogram, uint64_t rank);

struct histogram_bar {
	uint64_t from;
	uint64_t below;
	uint64_t count;
};

typedef VECTOR(struct histogram_bar) histogram_bars;

/* Appends at most `limit` adjoining bars that hold all values, with exact counts. */
void histogram_group(const struct histogram *histogram, size_t limit, uint64_t min_width,
		     histogram_bars *bars);
