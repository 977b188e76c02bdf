#include "cmds/tui/folds.h"

void folds_deinit(struct folds *folds)
{
	vector_deinit(&folds->ranges);
	map_deinit(&folds->singles);
}

bool folds_has(const struct folds *folds, uint64_t line, uint32_t depth)
{
	const uint64_t *single = map_find(&folds->singles, line);
	size_t overruled = single ? *single / 2 : 0;

	for (size_t i = folds->ranges.count; i > overruled; i--) {
		const struct fold_range *range = &folds->ranges.items[i - 1];

		if (line > range->after && line < range->before && depth <= range->max_depth)
			return range->is_folded;
	}
	return single && *single % 2;
}

void folds_set(struct folds *folds, uint64_t line, bool is_folded)
{
	map_set(&folds->singles, line, folds->ranges.count * 2 + is_folded);
}
