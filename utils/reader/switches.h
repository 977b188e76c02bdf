/*
 * trace_on, trace_off and finish act on all threads at once. So the filter is told of them in a
 * pass of their own, after which streams can be filtered in any order.
 */
#pragma once

#include "utils/reader/reader.h"

struct switch_scan *switch_scan_create(struct trace *trace);
void switch_scan_destroy(struct switch_scan *scan);

/* Scans what has not been scanned yet, if the reader has a scan. */
MUST_CHECK struct error *switches_catch_up(const struct reader *reader);
