#pragma once

#include <pthread.h>
#include <stdbool.h>

/* A thread that takes no signals, which are the command's business. False if there is none. */
bool start_helper_thread(pthread_t *thread, void *(*run)(void *), void *context);

/* How many this process may run on: at least 1. */
size_t usable_cores(void);
