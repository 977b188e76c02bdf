/* The values that the user asked for by -A and -R items. */
#pragma once

#include "utils/values/call.h"
#include "utils/values/plan.h"

/*
 * Adds one value for each of the request's items. `declared` has the values that DWARF or a
 * built-in prototype gives the function, if any; their types are in `call`.
 */
void explicit_add_values(struct call *call, const struct values_request *request,
			 const struct call *declared);
