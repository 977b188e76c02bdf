/* Signals, as people type them. */
#pragma once

#include <stdint.h>

#include "utils/base/error.h"

/* `SIGUSR1`, `usr1`, `10` or `RTMIN+2`. */
MUST_CHECK struct error *parse_signal(const char *text, int64_t *number);
