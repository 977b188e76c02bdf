#include "utils/base/vector.h"

#include <string.h>

void *vector_grow(void *items, size_t item_size, size_t wanted, size_t *capacity)
{
	*capacity = MAX(wanted, MAX(*capacity * 2, 8));
	return xreallocarray(items, *capacity, item_size);
}

void vector_zero_range(void *items, size_t item_size, size_t from, size_t to)
{
	memset((char *)items + from * item_size, 0, (to - from) * item_size);
}

void string_vector_deinit(string_vector *strings)
{
	vector_for_each(string, strings)
		free(*string);
	vector_deinit(strings);
}
