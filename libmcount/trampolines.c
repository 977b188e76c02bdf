#include "libmcount/trampolines.h"

#include "libmcount/shared.h"

static const struct trampolines *newest;

void trampolines_announce(struct trampolines *block, struct span code, uintptr_t bias)
{
	struct span frames = {(uintptr_t)block->unwind.frames, (uintptr_t)(&block->unwind + 1)};

	block->code = code;
	block->bias = bias;
	block->next = newest;
	trampoline_unwind_init(&block->unwind, code.start, code.end - code.start, bias);
	debugger_announce(&block->note, code, frames);
	STORE(newest, block);
}

const struct trampolines *trampolines_at(uintptr_t address)
{
	const struct trampolines *block = LOAD(newest);

	while (block && !span_holds(block->code, address))
		block = block->next;
	return block;
}

/* The hook of a patch may be rerouted, and then one trampoline stands for another. */
struct site_origin origin_of_site(uintptr_t site)
{
	struct site_origin found = {site, false};

	for (const struct trampolines *block; (block = trampolines_at(found.site));) {
		const struct origin *origin = origin_at(block, found.site);

		found.site = block->bias + origin->function + 1;
		found.is_entry_only = origin->is_entry_only;
	}
	return found;
}
