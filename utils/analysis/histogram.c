#include "utils/analysis/histogram.h"

#include <string.h>

#define BUCKETS_PER_DOUBLING (UINT64_C(1) << HISTOGRAM_PRECISION)

void histogram_deinit(struct histogram *histogram)
{
	vector_deinit(&histogram->counts);
}

static uint32_t bucket_of(uint64_t value)
{
	unsigned int shift =
		63 - __builtin_clzll(value | BUCKETS_PER_DOUBLING) - HISTOGRAM_PRECISION;

	return (shift << HISTOGRAM_PRECISION) + (value >> shift);
}

/* The bucket holds 2 to this power values. */
static unsigned int shift_of(uint32_t bucket)
{
	return MAX(bucket >> HISTOGRAM_PRECISION, 1) - 1;
}

/* The least value that falls in the bucket. */
static uint64_t histogram_bucket_start(uint32_t bucket)
{
	unsigned int shift = shift_of(bucket);

	return (uint64_t)(bucket - (shift << HISTOGRAM_PRECISION)) << shift;
}

static void make_room(struct histogram *histogram, uint32_t bucket)
{
	size_t old_count = histogram->counts.count;

	if (!old_count)
		histogram->first_bucket = bucket;
	if (bucket >= histogram->first_bucket) {
		vector_extend_to(&histogram->counts, (size_t)bucket - histogram->first_bucket + 1);
		return;
	}
	size_t added = histogram->first_bucket - bucket;

	vector_extend_to(&histogram->counts, old_count + added);
	memmove(histogram->counts.items + added, histogram->counts.items,
		old_count * sizeof(uint64_t));
	memset(histogram->counts.items, 0, added * sizeof(uint64_t));
	histogram->first_bucket = bucket;
}

static inline void add_to_bucket(struct histogram *histogram, uint32_t bucket, uint64_t count)
{
	if (UNLIKELY(bucket - histogram->first_bucket >= histogram->counts.count))
		make_room(histogram, bucket);
	histogram->counts.items[bucket - histogram->first_bucket] += count;
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
	add_to_bucket(histogram, bucket_of(value), 1);
}

void histogram_merge(struct histogram *histogram, const struct histogram *other)
{
	for (size_t i = 0; i < other->counts.count; i++)
		add_to_bucket(histogram, other->first_bucket + i, other->counts.items[i]);
}

uint64_t histogram_value_at(const struct histogram *histogram, uint64_t rank)
{
	uint32_t bucket = histogram->first_bucket;

	vector_for_each(count, &histogram->counts) {
		if (rank <= *count)
			break;
		rank -= *count;
		bucket++;
	}
	return histogram_bucket_start(bucket) + (UINT64_C(1) << shift_of(bucket)) / 2;
}

void histogram_group(const struct histogram *histogram, size_t limit, uint64_t min_width,
		     histogram_bars *bars)
{
	const uint32_t last_bucket = bucket_of(UINT64_MAX);
	uint32_t first = histogram->first_bucket;
	uint32_t end = first + histogram->counts.count;
	uint32_t step = 1; /* buckets in a bar */

	while ((end - 1) / step - first / step >= limit ||
	       ((uint64_t)step << shift_of(first) < min_width && step < BUCKETS_PER_DOUBLING))
		step *= 2;
	for (uint32_t bucket = first; bucket < end; bucket++) {
		uint32_t start = bucket - bucket % step;

		if (bucket == first || bucket == start)
			*vector_add(bars) = (struct histogram_bar){
				.from = histogram_bucket_start(start),
				.below = histogram_bucket_start(MIN(start + step, last_bucket)),
			};
		vector_last(bars)->count += histogram->counts.items[bucket - first];
	}
}
