#include "libmcount/callers.h"

#include "arch/x86_64/return_site.h"
#include "libmcount/faults.h"
#include "libmcount/patches.h"
#include "libmcount/peek.h"

/* The hooks read these two. The first holds callers in other files that are of the usual kind. */
uint64_t foreign_returns[FOREIGN_RETURNS];
bool watched_returns[WATCHED_RETURNS];

extern INTERNAL bool file_regions[REGION_COUNT];
static bool foreign_regions[REGION_COUNT];

static uint64_t kind_of_return(uintptr_t address)
{
	const struct module *module = module_with_code(address);
	uintptr_t start = address - BYTES_BEFORE_RETURN;
	uintptr_t end = address + BYTES_AFTER_RETURN;

	if (!(module && start >= module->code.start && end <= page_end(module->code.end)) &&
	    !is_readable(start, end - start))
		return CALLER_ROOT;
	if (returns_from_signal((const uint8_t *)address) ||
	    address == (uintptr_t)fault_handler_return)
		return CALLER_SIGNAL;
	module = known_module_holding(address);
	if (follows_a_call((const uint8_t *)address) ||
	    (module && follows_moved_call(module, address)))
		return 0;
	return CALLER_ROOT;
}

uint64_t caller_of(const struct module *module, uintptr_t return_address)
{
	uint64_t caller = return_address % CALLER_FOREIGN | CALLER_FOREIGN;
	uint64_t *known = &foreign_returns[return_address % FOREIGN_RETURNS];

	if (module_holds(module, return_address))
		return location_in(module, return_address);

	uint64_t last = LOAD(*known);

	if ((last & ~(CALLER_SIGNAL | CALLER_ROOT)) == caller)
		return last;
	caller |= kind_of_return(return_address);
	STORE(foreign_regions[(return_address >> REGION_SHIFT) % REGION_COUNT], true);
	STORE(*known, caller);
	return caller;
}

void forget_foreign_returns(void)
{
	for (size_t i = 0; i < FOREIGN_RETURNS; i++)
		STORE(foreign_returns[i], 0);
}

bool may_be_return_address(uintptr_t word)
{
	size_t region = (word >> REGION_SHIFT) % REGION_COUNT;

	return word < CALLER_FOREIGN && (file_regions[region] || foreign_regions[region]);
}

void watch_return(uintptr_t return_address)
{
	bool *is_watched = &watched_returns[return_address % WATCHED_RETURNS];

	if (!LOAD(*is_watched))
		STORE(*is_watched, true);
}
