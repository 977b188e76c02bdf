/* The variable arguments of the printf and scanf families, found by reading the format. */
#pragma once

#include "libmcount/capture_memory.h"
#include "libmcount/capture_program.h"

void capture_format_arguments(struct capture *capture, uintptr_t address, struct capture_step step);
