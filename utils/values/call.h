/*
 * The values to capture of one function: what each is, and where. DWARF, a built-in prototype or
 * the user's specs fill it in, and it is then compiled.
 */
#pragma once

#include "arch/place.h"
#include "utils/values/types.h"

struct call_value {
	char *name;
	uint32_t type;
	struct place place;        /* an argument's is as at the function's first instruction */
	unsigned int number;       /* the N by which `argN` names it, or 0 */
	unsigned int float_number; /* the same for `fpargN` */
	uint64_t needs;            /* as in struct layout_value */
	bool is_scan_format;       /* a TYPE_FORMAT that scanf reads, and not printf */
};

typedef VECTOR(struct call_value) call_value_vector;

struct call {
	type_table types;
	call_value_vector arguments;
	call_value_vector results; /* at most one */
};

void call_deinit(struct call *call);
void call_values_deinit(call_value_vector *values);

/* Both copy the name. An argument gets the next number of its kind. */
struct call_value *call_add_argument(struct call *call, const char *name, uint32_t type,
				     struct place place);
/* Stands for variable arguments that are not known. */
void call_add_ellipsis(struct call *call);
void call_set_result(struct call *call, uint32_t type, struct place place);
