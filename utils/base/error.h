/*
 * Failure is a returned object, and NULL means success. Whoever receives an error passes it on or
 * destroys it. The message is one line that names the cause and, where there is one, the way out.
 */
#pragma once

#include "utils/base/macros.h"

enum error_code {
	ERROR_USAGE,       /* the user asked for something that makes no sense */
	ERROR_SYSTEM,      /* a system call failed */
	ERROR_CORRUPT,     /* input is not what it claims to be */
	ERROR_UNSUPPORTED, /* this build or this machine cannot do it */
	ERROR_CANCELLED,   /* the user stopped the work */
};

struct error {
	enum error_code code;
	int errno_value; /* for ERROR_SYSTEM */
	char *message;
};

MUST_CHECK struct error *error_create(enum error_code code, const char *format, ...)
	PRINTF_LIKE(2, 3);
/* An ERROR_SYSTEM whose message ends with the description of errno. */
MUST_CHECK struct error *error_from_errno(const char *format, ...) PRINTF_LIKE(1, 2);
/* Puts "context: " before the message. NULL stays NULL. */
MUST_CHECK struct error *error_wrap(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* The first that is not NULL. It destroys the other. */
MUST_CHECK struct error *error_first(struct error *error, struct error *later);
void error_destroy(struct error *error);

/* Returns from the calling function if the call fails. */
#define TRY(call)                              \
	do {                                   \
		struct error *error_ = (call); \
		if (error_)                    \
			return error_;         \
	} while (0)
