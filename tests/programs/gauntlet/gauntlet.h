/*
 * Programs that break tracers. Each states its facts in its first comment, and
 * tests/e2e/test_gauntlet.py, which explains them, checks them.
 */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Every call in the source is a call in the binary. For clang, weak hides the body from callers. */
#ifdef __clang__
#define TRACED __attribute__((noinline, weak))
#else
#define TRACED __attribute__((noipa))
#endif

#ifdef __clang__
#define UNTRACED __attribute__((no_instrument_function, xray_never_instrument))
#else
#define UNTRACED __attribute__((no_instrument_function))
#endif

/* After a call, keeps it from becoming a jump or a loop. */
#define NO_TAIL_CALL() __asm__ volatile("")

/* Ends a program whose own setup failed. */
#define CHECK(condition)                    \
	do {                                \
		if (!(condition)) {         \
			perror(#condition); \
			_exit(99);          \
		}                           \
	} while (0)

/* Whether main's argument is this word. */
#define MODE(word) (argc > 1 && strcmp(argv[1], word) == 0)

UNTRACED static inline int exit_status_of(pid_t child)
{
	int status;

	CHECK(waitpid(child, &status, 0) == child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

UNTRACED static inline void run_thread(void *(*body)(void *))
{
	pthread_t thread;

	CHECK(pthread_create(&thread, NULL, body, NULL) == 0);
	pthread_join(thread, NULL);
}

/* One SIGALRM, soon. A handler that calls this last lets the program advance between signals. */
UNTRACED static inline void alarm_soon(void)
{
	ualarm(30, 0);
}
