/* Two tables side by side, matched by name. */
#pragma once

#include "utils/analysis/table.h"

enum diff_column {
	DIFF_BASE,
	DIFF_OTHER,
	DIFF_CHANGE,
};

struct diff_policy {
	bool is_absolute; /* sort by the size of a change, whatever its sign */
	bool in_percent;  /* of the base; for times only */
	bool is_full;     /* show both values beside the change */
};

/* NULL gives the default: abs, no-percent, compact. */
MUST_CHECK struct error *diff_policy_parse(const char *list, struct diff_policy *policy);

/* A name that one side lacks has zeros there. */
struct diff_row {
	struct table_row sides[2];
};

struct diff {
	const struct field_set *fields;
	struct diff_policy policy;
	VECTOR(struct diff_row) rows;
};

/* Rows that share a name, as threads may, are paired in their order. */
void diff_init(struct diff *diff, const struct table *base, const struct table *other,
	       struct diff_policy policy);
void diff_deinit(struct diff *diff);

/* The other value less the base. */
int64_t diff_change(const struct diff_row *row, unsigned int field);
bool diff_is_in_percent(const struct diff *diff, unsigned int field);
/* The change as a percentage of the base: infinite for growth from nothing. */
double diff_percent(const struct diff_row *row, unsigned int field);

void diff_sort(struct diff *diff, const struct sort_keys *keys, enum diff_column column);
