#include "libmcount/library_calls.h"

#include <sys/mman.h>

#include "libmcount/layout.h"
#include "libmcount/modules.h"
#include "libmcount/request.h"
#include "libmcount/session.h"
#include "libmcount/strings.h"

/* Of a 32-bit displacement, less a margin. */
#define REACH (UINT64_C(1) << 30)

extern INTERNAL const char library_stubs[];

uintptr_t library_got_entries[MAX_LIBRARY_STUBS];
static uint32_t stubs_used;

uintptr_t got_entry_of_stub(uintptr_t address)
{
	return library_got_entries[(address - (uintptr_t)library_stubs) >> STUB_SHIFT];
}

/* Below, because the heap grows upward from an executable's end. */
static uintptr_t *map_table_below(uintptr_t address, size_t size)
{
	for (uintptr_t gap = page_end(size); gap < REACH && gap < address; gap *= 2) {
		uintptr_t wanted = page_start(address) - gap;
		long mapped = SYSCALL(mmap, wanted, size, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

		if ((uintptr_t)mapped == wanted)
			return (uintptr_t *)mapped;
		if (!syscall_failed(mapped))
			unmap_memory((void *)mapped, size);
	}
	return NULL;
}

/* False if the code is not what the file on disk holds. */
static bool redirect_use(uintptr_t end, uintptr_t got_entry, const uintptr_t *table_entry)
{
	int32_t *field = (int32_t *)end - 1;
	int32_t expected = (int32_t)(got_entry - end);
	int64_t distance = (int64_t)((uintptr_t)table_entry - end);

	if (distance != (int32_t)distance || !same_bytes(field, &expected, sizeof(expected)))
		return false;
	*(volatile int32_t *)field = (int32_t)distance;
	return true;
}

static bool redirect_uses(const struct imports_plan *plan, uintptr_t bias, uintptr_t *table,
			  uint32_t first_stub)
{
	bool all = true;

	for (uint32_t i = 0; i < plan->use_count; i++) {
		struct planned_use use = plan->uses[i];
		uintptr_t stub = first_stub + use.import;

		library_got_entries[stub] = bias + use.got_address;
		table[use.import] = (uintptr_t)library_stubs + (stub << STUB_SHIFT);
		all &= redirect_use(bias + use.end_address, bias + use.got_address,
				    &table[use.import]);
	}
	return all;
}

static bool apply(const struct imports_plan *plan, const struct module *module)
{
	uintptr_t bias = module->file.bias;
	uintptr_t start = page_start(bias + plan->uses[0].end_address - sizeof(int32_t));
	size_t size = page_end(bias + plan->uses[plan->use_count - 1].end_address) - start;
	uint32_t stubs_end = ADD(stubs_used, plan->import_count);
	uintptr_t *table = map_table_below(module->start, plan->import_count * sizeof(*table));

	/* The code stays executable: a library's constructor may have started threads. */
	if (!table || stubs_end > MAX_LIBRARY_STUBS ||
	    SYSCALL(mprotect, start, size, PROT_READ | PROT_WRITE | PROT_EXEC))
		return false;

	bool all = redirect_uses(plan, bias, table, stubs_end - plan->import_count);

	SYSCALL(mprotect, start, size, PROT_READ | PROT_EXEC);
	return all;
}

void hook_library_calls(const struct module *module)
{
	const struct imports_plan *plan =
		module ? plan_at(ask_recorder(REQUEST_IMPORTS, module->location, 0)) : NULL;

	if (!plan || (plan->use_count && !apply(plan, module)))
		count_loss(LOST_LIBRARY_CALLS);
}
