/* The items of -A and -R: `arg1/x`, `fparg2/80%stack+1`, `retval/s`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "utils/base/error.h"

struct value_spec;

/* All zeros is an empty list. */
struct value_specs {
	struct value_spec *items;
	size_t count;
	size_t capacity;
};

void value_specs_deinit(struct value_specs *specs);

/* True if the item starts as one of these does, and so is no action and no module name. */
bool value_spec_is_item(const char *item);
/* Appends one item. On failure, `bad_offset` is the place in `item` that is wrong. */
MUST_CHECK struct error *value_specs_parse(struct value_specs *specs, const char *item,
					   size_t *bad_offset);
void value_specs_append(struct value_specs *specs, const struct value_specs *more);
bool value_specs_have_arguments(const struct value_specs *specs);
bool value_specs_have_retval(const struct value_specs *specs);
