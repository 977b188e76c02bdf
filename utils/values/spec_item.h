/* The inside of one parsed item of -A or -R. */
#pragma once

#include "arch/place.h"
#include "utils/values/spec.h"

enum spec_subject {
	SPEC_ARGUMENT,
	SPEC_FLOAT_ARGUMENT,
	SPEC_RETVAL,
};

struct value_spec {
	enum spec_subject subject;
	unsigned int number; /* from 1 */
	char format;         /* its letter */
	uint32_t size;       /* in bytes, or 0 if it was not given */
	char *name;          /* of the enum or struct, or NULL */
	struct place place;  /* empty if it was not given; the parts' sizes are not set */
};
