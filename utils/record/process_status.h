/* What /proc says of another process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "utils/base/vector.h"

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum stat_field {
	STAT_ADDRESS_SPACE_SIZE = 23,
	STAT_ARGUMENTS_START = 48,
	STAT_ARGUMENTS_END = 49,
	STAT_EXIT_CODE = 52,
};

typedef VECTOR(pid_t) pid_vector;

/* The letter that ps shows, or 0 if the task is gone. */
char process_state(pid_t pid);
/* False if the process is gone. */
bool process_stat_field(pid_t pid, enum stat_field field, uint64_t *value);
bool process_is_stopped(pid_t pid);

/* Both append. The caller frees the vector. */
void list_processes(pid_vector *pids);
void list_threads(pid_t pid, pid_vector *tids);
