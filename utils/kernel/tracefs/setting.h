/* The control files of tracefs. An instance of NULL is the top level. */
#pragma once

#include <tracefs.h>

#include "utils/base/error.h"

/* In the form that would set it again: empty for "no pid" and the like. NULL if it is not there. */
char *setting_read(struct tracefs_instance *instance, const char *file);
MUST_CHECK struct error *setting_write(struct tracefs_instance *instance, const char *file,
				       const char *value);
/* Adds a word to a list. */
MUST_CHECK struct error *setting_append(struct tracefs_instance *instance, const char *file,
					const char *word);

bool has_function_graph(struct tracefs_instance *instance);
/* The sum over all CPUs of a line in their `stats`. */
unsigned long long sum_of_statistic(struct tracefs_instance *instance, const char *key);
