/* Spells out the values of one payload. Any bytes are safe as the payload. */
#pragma once

#include "utils/trace/trace.h"
#include "utils/values/layout.h"

struct value_style {
	const struct trace *trace; /* has the names of symbols */
	bool with_names;
	struct text scratch;
};

/* Appends an entry's arguments or an exit's result. False if the signature has none. */
bool print_values(struct value_style *style, const struct signature *signature,
		  const struct event *event, struct text *out);
