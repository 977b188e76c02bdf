/* Keeps the runtime's own work out of the program's times and out of its counts of page faults. */
#pragma once

#include "libmcount/counters.h"

struct pause {
	uint64_t start;
	struct own_work work;
	struct ring *flagged; /* NULL within another pause, and before the thread has a ring */
};

struct pause pause_begin(void);
void pause_end(const struct pause *pause);

/* The rest of the scope is such work. */
#define PAUSE __attribute__((cleanup(pause_end), unused)) struct pause pause_ = pause_begin()
