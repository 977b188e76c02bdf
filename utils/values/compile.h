/* Turns values and their places into a program for the runtime, and the layout of its payloads. */
#pragma once

#include "utils/values/call.h"
#include "utils/values/layout.h"

/* The values' types are in the signature, to which some may be added. */
void compile_values(call_value_vector *values, struct signature *signature, struct layout *layout,
		    struct text *program);
