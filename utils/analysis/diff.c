#include "utils/analysis/diff.h"

#include <math.h>

#include "utils/base/map.h"
#include "utils/base/strings.h"

static bool set_policy(struct diff_policy *policy, const char *word)
{
	bool is_on = !starts_with(word, "no-");
	const char *name = is_on ? word : word + 3;

	if (strcmp(name, "abs") == 0)
		policy->is_absolute = is_on;
	else if (strcmp(name, "percent") == 0)
		policy->in_percent = is_on;
	else if (strcmp(name, "full") == 0)
		policy->is_full = is_on;
	else if (strcmp(name, "compact") == 0)
		policy->is_full = !is_on;
	else
		return false;
	return true;
}

struct error *diff_policy_parse(const char *list, struct diff_policy *policy)
{
	AUTO_FREE char *words = xstrdup(list ? list : "");
	char *rest = words;

	*policy = (struct diff_policy){.is_absolute = true};
	for (const char *word; (word = strsep(&rest, ", "));)
		if (*word && !set_policy(policy, word))
			return error_create(ERROR_USAGE,
					    "there is no diff policy '%s'; use abs, no-abs, "
					    "percent, no-percent, compact or full",
					    word);
	return NULL;
}

static struct diff_row *add_row(struct diff *diff, const struct table_row *like)
{
	struct table_row zeros = {.name = like->name, .function = like->function};
	struct diff_row *row = vector_add(&diff->rows);

	*row = (struct diff_row){{zeros, zeros}};
	return row;
}

static void set_side(struct diff_row *row, enum diff_column side, const struct table_row *source)
{
	row->sides[side].function = source->function;
	for (size_t i = 0; i < ARRAY_SIZE(source->values); i++)
		row->sides[side].values[i] = source->values[i] == NO_VALUE ? 0 : source->values[i];
}

void diff_init(struct diff *diff, const struct table *base, const struct table *other,
	       struct diff_policy policy)
{
	AUTO_FREE uint64_t *next_namesake = xcalloc(base->rows.count + 1, sizeof(uint64_t));
	struct string_map unpaired = {0};

	*diff = (struct diff){.fields = base->fields, .policy = policy};
	vector_for_each(row, &base->rows)
		set_side(add_row(diff, row), DIFF_BASE, row);
	for (size_t i = base->rows.count; i--;) {
		const uint64_t *later = string_map_find(&unpaired, base->rows.items[i].name);

		next_namesake[i] = later ? *later : NO_ID;
		string_map_set(&unpaired, base->rows.items[i].name, i);
	}
	vector_for_each(row, &other->rows) {
		uint64_t *index = string_map_find(&unpaired, row->name);

		if (!index || *index == NO_ID) {
			set_side(add_row(diff, row), DIFF_OTHER, row);
			continue;
		}
		set_side(&diff->rows.items[*index], DIFF_OTHER, row);
		*index = next_namesake[*index];
	}
	string_map_deinit(&unpaired);
}

void diff_deinit(struct diff *diff)
{
	vector_deinit(&diff->rows);
}

int64_t diff_change(const struct diff_row *row, unsigned int field)
{
	return (int64_t)(row->sides[DIFF_OTHER].values[field] -
			 row->sides[DIFF_BASE].values[field]);
}

bool diff_is_in_percent(const struct diff *diff, unsigned int field)
{
	return diff->policy.in_percent && diff->fields->fields[field].type == FIELD_DURATION;
}

double diff_percent(const struct diff_row *row, unsigned int field)
{
	uint64_t base = row->sides[DIFF_BASE].values[field];
	int64_t change = diff_change(row, field);

	if (!base)
		return change ? INFINITY : 0;
	return 100 * (double)change / (double)base;
}

struct diff_order {
	const struct diff *diff;
	const struct sort_keys *keys;
	enum diff_column column;
};

static double weight_of(const struct diff *diff, const struct diff_row *row, unsigned int field)
{
	double change = diff_is_in_percent(diff, field) ? diff_percent(row, field)
							: (double)diff_change(row, field);

	return diff->policy.is_absolute ? fabs(change) : change;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct diff_order *order = context;
	const struct diff_row *a = left;
	const struct diff_row *b = right;

	if (order->column != DIFF_CHANGE)
		return table_row_compare(order->diff->fields, order->keys, &a->sides[order->column],
					 &b->sides[order->column]);
	for (unsigned int i = 0; i < order->keys->count; i++) {
		unsigned int key = order->keys->keys[i];

		if (key == SORT_BY_NAME)
			break;
		double weight_a = weight_of(order->diff, a, key);
		double weight_b = weight_of(order->diff, b, key);

		if (weight_a != weight_b)
			return COMPARE(weight_b, weight_a);
	}
	return strcmp(a->sides[DIFF_BASE].name, b->sides[DIFF_BASE].name);
}

void diff_sort(struct diff *diff, const struct sort_keys *keys, enum diff_column column)
{
	vector_sort_with(&diff->rows, compare_rows, &(struct diff_order){diff, keys, column});
}
