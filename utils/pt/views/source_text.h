/* The lines of the source files that can still be read. All zeros is an empty set. */
#pragma once

#include "utils/base/map.h"
#include "utils/base/text.h"
#include "utils/symbols/elf_module.h"

struct source_texts {
	struct string_map by_path;
	VECTOR(string_vector) files;
};

void source_texts_deinit(struct source_texts *texts);
/* Appends `file.c:12` and what that line says, if anything. The path must outlive the set. */
void source_texts_put(struct source_texts *texts, struct source_location location,
		      struct text *out);
