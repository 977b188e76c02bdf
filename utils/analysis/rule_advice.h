/* Explains why rules leave nothing of a trace. */
#pragma once

#include "utils/reader/reader.h"

/* Appends a sentence for each rule that finds nothing to work on. `other` may be NULL. */
void describe_idle_rules(const struct filter_rules *rules, const struct reader *reader,
			 const struct trace *other, string_vector *sentences);
