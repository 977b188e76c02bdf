/* The parts of dump, report and info that read a PT trace's packets. Each returns an exit status.
 */
#pragma once

#include "cmds/options.h"

/* For the formats insn, branches, packets and perf-data. */
int pt_dump(const struct options *options);
int pt_report_samples(const struct options *options);
int pt_info_mappings(const struct options *options);
