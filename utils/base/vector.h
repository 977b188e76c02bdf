/* A growable array of any type. All zeros is an empty vector; growing moves the items. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "utils/base/memory.h"

#define VECTOR(type)             \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

typedef VECTOR(char *) string_vector;

NEVER_NULL void *vector_grow(void *items, size_t item_size, size_t wanted, size_t *capacity);
void vector_zero_range(void *items, size_t item_size, size_t from, size_t to);

#define vector_item_size(vector) sizeof(__typeof__(*(vector)->items))

#define vector_reserve(vector, wanted)                                                    \
	((void)(UNLIKELY((wanted) > (vector)->capacity) &&                                \
		((vector)->items = vector_grow((vector)->items, vector_item_size(vector), \
					       (wanted), &(vector)->capacity))))

/* Appends an item that the caller must fill, and yields its address. */
#define vector_add(vector)                                                     \
	(vector_reserve(vector, (vector)->count + 1), ASSUME((vector)->items), \
	 &(vector)->items[(vector)->count++])

#define vector_push(vector, item)                            \
	do {                                                 \
		__typeof__(*(vector)->items) item_ = (item); \
		*vector_add(vector) = item_;                 \
	} while (0)

/* Makes the vector at least this long; new items are all zeros. */
#define vector_extend_to(vector, wanted)                                             \
	do {                                                                         \
		size_t wanted_ = (wanted);                                           \
		if (wanted_ > (vector)->count) {                                     \
			vector_reserve(vector, wanted_);                             \
			vector_zero_range((vector)->items, vector_item_size(vector), \
					  (vector)->count, wanted_);                 \
			(vector)->count = wanted_;                                   \
		}                                                                    \
	} while (0)

#define vector_last(vector) (&(vector)->items[(vector)->count - 1])

/* Declares `item` as a pointer to each item in turn. */
#define vector_for_each(item, vector)            \
	for (__auto_type item = (vector)->items; \
	     (vector)->count && (item) < (vector)->items + (vector)->count; (item)++)

/* qsort and qsort_r, which may not be given the null pointer of an empty vector. */
#define vector_sort(vector, compare)                                                          \
	((vector)->count                                                                      \
		 ? qsort((vector)->items, (vector)->count, vector_item_size(vector), compare) \
		 : (void)0)
#define vector_sort_with(vector, compare, ...)                                                 \
	((vector)->count ? qsort_r((vector)->items, (vector)->count, vector_item_size(vector), \
				   compare, __VA_ARGS__)                                       \
			 : (void)0)

#define vector_deinit(vector)           \
	do {                            \
		free((vector)->items);  \
		(vector)->items = NULL; \
		(vector)->count = 0;    \
		(vector)->capacity = 0; \
	} while (0)

/* Frees the strings too. */
void string_vector_deinit(string_vector *strings);
