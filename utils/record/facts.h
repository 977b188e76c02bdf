/* The lines of `ftr info` that only the recorder can know. */
#pragma once

#include <sys/resource.h>

#include "utils/filter/rules.h"
#include "utils/trace/writer.h"

void write_fact(struct trace_writer *writer, const char *section, const char *key,
		const char *format, ...) PRINTF_LIKE(4, 5);

void write_start_facts(struct trace_writer *writer, char *const *command_line);
void write_filter_fact(struct trace_writer *writer, const struct filter_rules *rules);
void write_end_facts(struct trace_writer *writer, uint64_t elapsed, const struct rusage *usage);
