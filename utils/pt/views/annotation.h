/* A function's disassembly, with its source lines and how often each instruction ran. */
#pragma once

#include "utils/pt/playback.h"

/* Prints each function of this name that ran. It is a name as the views show it, or a symbol. */
MUST_CHECK struct error *annotation_print(const struct pt_request *request, const char *name,
					  struct output *output);
