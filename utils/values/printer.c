#include "utils/values/printer.h"

#include "utils/base/escape.h"
#include "utils/values/signature.h"
#include "utils/values/value_text.h"

struct cached_signature {
	const uint8_t *bytes; /* what it was made from */
	struct signature *signature;
};

struct value_printer {
	const struct trace *trace;
	struct value_style style;
	VECTOR(struct cached_signature) signatures; /* by function */
};

struct value_printer *value_printer_create(const struct trace *trace, bool with_names)
{
	struct value_printer *printer = xcalloc(1, sizeof(*printer));

	printer->trace = trace;
	printer->style = (struct value_style){.trace = trace, .with_names = with_names};
	return printer;
}

void value_printer_destroy(struct value_printer *printer)
{
	if (!printer)
		return;
	vector_for_each(cached, &printer->signatures)
		signature_destroy(cached->signature);
	vector_deinit(&printer->signatures);
	text_deinit(&printer->style.scratch);
	free(printer);
}

static const struct signature *find_signature(struct value_printer *printer, uint32_t index)
{
	const struct trace_function *function = &printer->trace->functions.items[index];

	vector_extend_to(&printer->signatures, (size_t)index + 1);
	struct cached_signature *cached = &printer->signatures.items[index];
	if (cached->bytes != function->signature) {
		signature_destroy(cached->signature);
		cached->signature = signature_create(function->signature, function->signature_size);
		cached->bytes = function->signature;
	}
	return cached->signature;
}

bool value_printer_print(struct value_printer *printer, const struct event *event, struct text *out)
{
	bool is_entry = event->kind == EVENT_ENTRY;

	if (!event->payload_size || (!is_entry && event->kind != EVENT_EXIT))
		return false;
	if (printer->trace->functions.items[event->function].origin == ORIGIN_TRACEPOINT) {
		text_escape(out, (const char *)event->payload, event->payload_size, 0);
		return true;
	}
	const struct signature *signature = find_signature(printer, event->function);
	if (!signature)
		return false;

	return print_values(&printer->style, signature, event, out);
}
