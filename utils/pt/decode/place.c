#include "utils/pt/decode/place.h"

#include <inttypes.h>

#include "utils/base/escape.h"

struct code_place image_place(const struct code_image *image, uint64_t address)
{
	return (struct code_place){image, image_part_at(image, address), address};
}

void code_place_put_module(const struct code_place *place, struct text *out)
{
	const char *name = place->image ? place->image->name : "[unknown]";

	text_escape_string(out, name);
}

void code_place_put(const struct code_place *place, enum demangle_style style, struct text *out)
{
	const struct code_part *part = place->part;

	if (place->image && place->image->is_hooks) {
		text_puts(out, "[ftr]");
	} else if (part && part->symbol) {
		AUTO_FREE char *name = demangle(part->symbol, style);

		text_escape_string(out, name);
		text_printf(out, "+0x%" PRIx64, place->address - part->address);
	} else if (place->image && (int64_t)place->address >= 0) {
		code_place_put_module(place, out);
		text_printf(out, "+0x%" PRIx64, place->address);
	} else {
		text_printf(out, "0x%" PRIx64, place->address);
	}
}

void code_place_put_target(struct code_place place, enum demangle_style style, struct text *out)
{
	text_puts(out, " <");
	code_place_put(&place, style, out);
	text_putc(out, '>');
}
