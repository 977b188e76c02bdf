/* Joins functions to their cold parts, and so tells a jump within one from a tail call. */
#pragma once

#include "utils/patch/code_scan.h"

/* `jumps` are all that lead from one symbol into another. The tail calls join `transfers`. */
void join_function_parts(struct code_scan *scan, const direct_call_vector *jumps);
