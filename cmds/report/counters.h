/* The tables of `ftr report` that come from counters. */
#pragma once

#include "cmds/report/report.h"
#include "utils/analysis/counter_stats.h"

/* `report --counters` and `report --topdown`. Returns the exit status. */
int report_counters(const struct options *options);
MUST_CHECK struct error *report_check_counter_options(const struct options *options);
/* Adds the table of counters below the usual one, if the trace has any. */
MUST_CHECK struct error *report_append_counters(struct view *view, const struct report *usual);

void report_print_topdown(const struct report *report, const counter_rows *rows,
			  struct output *output);
