#pragma once

#include <pthread.h>
#include <stdbool.h>

/* A thread that takes no signals, which are the command's business. False if there is none. */
bool start_helper_thread(pthread_t *thread, void *(*run)(void *), void *context);
