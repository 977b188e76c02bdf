/* The values that the user asked for by -A and -R items. */
#pragma once

#include "utils/values/call.h"
#include "utils/values/plan.h"

/* Each item replaces the value that the call has under its number, or else is appended. */
void explicit_apply(struct call *call, const struct values_request *request);
