#include "utils/analysis/spread.h"

#include <math.h>

uint64_t spread_mean(const struct spread *spread)
{
	return spread->count ? (uint64_t)(spread->sum / spread->count) : 0;
}

double spread_deviation(const struct spread *spread)
{
	return spread->count ? sqrt(spread->squared_distances / (double)spread->count) : 0;
}

uint64_t spread_percentile(const struct spread *spread, unsigned int percent)
{
	uint64_t rank = (spread->count * percent + 99) / 100;

	if (rank >= spread->count)
		return spread->max;
	if (rank <= 1)
		return spread->min;
	uint64_t value = histogram_value_at(&spread->histogram, rank);

	return MIN(MAX(value, spread->min), spread->max);
}

void spread_merge(struct spread *spread, const struct spread *other)
{
	if (!other->count)
		return;
	double distance = other->running_mean - spread->running_mean;
	double share = (double)other->count / (double)(spread->count + other->count);

	spread_offer_min(spread, other->min, other->min_time);
	spread_offer_max(spread, other->max, other->max_time);
	spread->squared_distances +=
		other->squared_distances + distance * distance * (double)spread->count * share;
	spread->running_mean += distance * share;
	spread->count += other->count;
	spread->sum += other->sum;
	histogram_merge(&spread->histogram, &other->histogram);
}
