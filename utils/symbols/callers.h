/* Where a module calls or jumps to each of its local functions. */
#pragma once

#include "utils/base/map.h"
#include "utils/symbols/elf_file.h"
#include "utils/symbols/elf_module.h"

struct callers {
	struct map list_by_function;
	VECTOR(address_vector) lists;
};

void callers_init(struct callers *callers, const struct elf_file *file,
		  const symbol_vector *symbols);
void callers_deinit(struct callers *callers);

/* NULL if there are none. */
const address_vector *callers_of(const struct callers *callers, uint64_t function);
