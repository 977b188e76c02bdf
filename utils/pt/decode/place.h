/* Where an address lies, in words. */
#pragma once

#include "utils/pt/decode/image.h"
#include "utils/symbols/demangle.h"

struct code_place {
	const struct code_image *image; /* or NULL */
	const struct code_part *part;   /* or NULL */
	uint64_t address;               /* the image's own, if there is one */
};

struct code_place image_place(const struct code_image *image, uint64_t address);

/* Appends `symbol+0x12`, `module+0x1234` or the bare address, whichever is known. */
void code_place_put(const struct code_place *place, enum demangle_style style, struct text *out);
/* Appends ` <symbol+0x12>`, to follow a branch that leads there. */
void code_place_put_target(struct code_place place, enum demangle_style style, struct text *out);
void code_place_put_module(const struct code_place *place, struct text *out);
