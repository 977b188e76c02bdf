#pragma once

#include "utils/pt/playback.h"

/* Writes the trace's packets and their side records as a perf.data in file form. */
MUST_CHECK struct error *perf_export(const struct pt_request *request, struct output *output);
