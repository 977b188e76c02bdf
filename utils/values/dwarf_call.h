/* A function's arguments and result, from its module's DWARF. */
#pragma once

#include "utils/values/call.h"
#include "utils/values/plan.h"

/* Fills an empty call. False if DWARF does not describe the function. */
bool dwarf_call_describe(struct call *call, const struct values_request *request);

/* Adds the enum of this name that the function's unit defines. False if there is none. */
bool dwarf_call_add_enum(type_table *table, const struct values_request *request, const char *name,
			 uint32_t *index);
