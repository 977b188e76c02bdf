/* How the times of single calls are spread. Recursive calls each count. */
#pragma once

#include "utils/analysis/histogram.h"

/* What to work out beside calls, total and self. Each costs time on every call. */
enum stats_detail {
	STATS_RANGE = 1 << 0,       /* mean, min and max */
	STATS_DEVIATION = 1 << 1,   /* implies STATS_RANGE */
	STATS_PERCENTILES = 1 << 2, /* implies STATS_RANGE */
	STATS_OFF_CPU = 1 << 3,
	STATS_WEIGHTS = 1 << 4,
	STATS_APART = 1 << 5, /* namesakes are not merged: a function's id stands for its name_id */
};

struct spread {
	uint64_t count;
	unsigned __int128 sum;
	uint64_t min;
	uint64_t max;
	uint64_t min_time; /* when that call began */
	uint64_t max_time;
	double running_mean; /* these two are the state of Welford's method */
	double squared_distances;
	struct histogram histogram;
};

uint64_t spread_mean(const struct spread *spread);
/* The population standard deviation, in ns. */
double spread_deviation(const struct spread *spread);
/* By nearest rank, for a `percent` of 1 to 100. */
uint64_t spread_percentile(const struct spread *spread, unsigned int percent);

void spread_merge(struct spread *spread, const struct spread *other);

/* Of equal extremes the one that began first is kept, in whatever order they come. */
static inline void spread_offer_min(struct spread *spread, uint64_t value, uint64_t start_time)
{
	if (spread->count && LIKELY(value >= spread->min + (start_time < spread->min_time)))
		return;
	spread->min = value;
	spread->min_time = start_time;
}

static inline void spread_offer_max(struct spread *spread, uint64_t value, uint64_t start_time)
{
	if (spread->count && LIKELY(value + (start_time < spread->max_time) <= spread->max))
		return;
	spread->max = value;
	spread->max_time = start_time;
}

static ALWAYS_INLINE void spread_add(struct spread *spread, unsigned int details, uint64_t value,
				     uint64_t start_time)
{
	spread_offer_min(spread, value, start_time);
	spread_offer_max(spread, value, start_time);
	spread->count++;
	spread->sum += value;
	if (details & STATS_DEVIATION) {
		double distance = (double)value - spread->running_mean;

		spread->running_mean += distance / (double)spread->count;
		spread->squared_distances += distance * ((double)value - spread->running_mean);
	}
	if (details & STATS_PERCENTILES)
		histogram_add(&spread->histogram, value);
}
