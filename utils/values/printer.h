/* Shows arguments and return values as text: one line of valid UTF-8, with control bytes escaped.
 */
#pragma once

#include "utils/trace/trace.h"

struct value_printer;

/* Borrows the trace. `with_names` gives `n=5` in place of `5`. */
struct value_printer *value_printer_create(const struct trace *trace, bool with_names);
void value_printer_destroy(struct value_printer *printer);

/* Appends an entry's arguments (`5, "x"`) or an exit's value. False if the event has none. */
bool value_printer_print(struct value_printer *printer, const struct event *event,
			 struct text *out);
