/* A library function's arguments and result, from its built-in prototype. */
#pragma once

#include "utils/values/call.h"

/* Fills an empty call. It stays empty if the function is not known. */
void prototype_describe(struct call *call, const char *symbol);
