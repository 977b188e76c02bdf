#include "utils/analysis/topdown.h"

#include <math.h>

/* The counters of a group do not all stop in the same cycle. */
#define MOST_SLOTS_ACCOUNTED 1.05

static size_t classic_shares(const int64_t *slots, double *shares)
{
	double total = (double)slots[CLASSIC_TOTAL];
	double retired = (double)slots[CLASSIC_RETIRED];
	double wasted =
		(double)slots[CLASSIC_ISSUED] - retired + (double)slots[CLASSIC_RECOVERY_BUBBLES];
	double starved = (double)slots[CLASSIC_FETCH_BUBBLES];
	double accounted = starved + fmax(wasted, 0) + retired;

	if (total <= 0 || starved < 0 || retired < 0 || accounted > total * MOST_SLOTS_ACCOUNTED)
		return 0;
	total = fmax(total, accounted);
	shares[TOPDOWN_FRONTEND] = starved / total;
	shares[TOPDOWN_BAD_SPECULATION] = fmax(wasted, 0) / total;
	shares[TOPDOWN_BACKEND] = (total - accounted) / total;
	shares[TOPDOWN_RETIRING] = retired / total;
	return TOPDOWN_LEVEL_1;
}

/* The CPU counts one part of each category, and the other is what is left. */
static const struct {
	enum metric_slots whole_slots;
	enum metric_slots part_slots;
	enum topdown_category counted;
	enum topdown_category rest;
} metrics[TOPDOWN_LEVEL_1] = {
	[TOPDOWN_FRONTEND] = {SLOTS_FRONTEND, SLOTS_FETCH_LATENCY, TOPDOWN_FETCH_LATENCY,
			      TOPDOWN_FETCH_BANDWIDTH},
	[TOPDOWN_BAD_SPECULATION] = {SLOTS_BAD_SPECULATION, SLOTS_MISPREDICTS, TOPDOWN_MISPREDICTS,
				     TOPDOWN_MACHINE_CLEARS},
	[TOPDOWN_BACKEND] = {SLOTS_BACKEND, SLOTS_MEMORY, TOPDOWN_MEMORY, TOPDOWN_CORE},
	[TOPDOWN_RETIRING] = {SLOTS_RETIRING, SLOTS_HEAVY_OPERATIONS, TOPDOWN_HEAVY_OPERATIONS,
			      TOPDOWN_LIGHT_OPERATIONS},
};

/* Each count is rounded to 1/255 of the slots, so the formulas divide by the sum of the four. */
static size_t metric_shares(const int64_t *slots, bool has_parts, double *shares)
{
	double total = 0;

	for (size_t i = 0; i < TOPDOWN_LEVEL_1; i++)
		total += fmax((double)slots[metrics[i].whole_slots], 0);
	if (total <= 0)
		return 0;
	for (size_t i = 0; i < TOPDOWN_LEVEL_1; i++)
		shares[i] = fmax((double)slots[metrics[i].whole_slots], 0) / total;
	if (!has_parts)
		return TOPDOWN_LEVEL_1;
	for (size_t i = 0; i < TOPDOWN_LEVEL_1; i++) {
		double part = fmax((double)slots[metrics[i].part_slots], 0) / total;

		shares[metrics[i].counted] = part;
		shares[metrics[i].rest] = fmax(shares[i] - part, 0);
	}
	return TOPDOWN_CATEGORIES;
}

size_t topdown_shares(enum counter_source source, const int64_t *values, double *shares)
{
	if (source == COUNTERS_TOPDOWN_CLASSIC)
		return classic_shares(values, shares);
	return metric_shares(values, source == COUNTERS_TOPDOWN_2, shares);
}
