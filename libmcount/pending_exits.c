#include "libmcount/pending_exits.h"

#include "libmcount/layout.h"
#include "libmcount/task.h"

/* With more, the outermost are overwritten. */
#define MOST_PENDING 256
/* Endless tail calls must not need endless room. */
#define LONGEST_CHAIN 4
/* Slots that are this near are taken to be on one stack, if its bounds are not known. */
#define SAME_STACK 16384

uint32_t hook_holds;

/* Each is a slot above a site. */
static __thread uint64_t pending[MOST_PENDING];
static __thread uint8_t innermost;

void hold_hooks_awake(void)
{
	ADD(hook_holds, 1);
}

/* A call may return twice, and then the count can no longer be trusted. */
void release_hooks(void)
{
	if (ADD(hook_holds, -1) > INT32_MAX)
		ADD(hook_holds, INT32_MAX / 2);
}

static uintptr_t slot_of(uint64_t entry)
{
	return (entry >> ARGUMENT_SITE_BITS) * sizeof(uintptr_t);
}

static void tell_hooks(void)
{
	own_writer.pending_slot = slot_of(pending[innermost]) ?: UINT64_MAX;
}

static uint32_t drop_innermost(void)
{
	uint32_t site = pending[innermost] & ARGUMENT_SITE;

	pending[innermost] = 0;
	innermost--;
	tell_hooks();
	return site;
}

static void drop_below(uintptr_t slot)
{
	for (uintptr_t other;
	     (other = slot_of(pending[innermost])) && other < slot &&
	     (slot - other < SAME_STACK || (is_on_own_stack(slot) && is_on_own_stack(other)));)
		drop_innermost();
}

void pending_exit_add(uintptr_t slot, uint32_t site)
{
	uint64_t entry = slot / sizeof(uintptr_t) << ARGUMENT_SITE_BITS | site;

	drop_below(slot);
	for (uint8_t i = 0; slot_of(pending[(uint8_t)(innermost - i)]) == slot; i++) {
		if (pending[(uint8_t)(innermost - i)] == entry || i + 1 == LONGEST_CHAIN)
			return;
	}
	/* A signal handler that comes between these finds an empty entry, and leaves it so. */
	innermost++;
	STORE(pending[innermost], entry);
	tell_hooks();
}

uint32_t pending_exit_take(uintptr_t slot)
{
	if (slot < own_writer.pending_slot)
		return 0;
	drop_below(slot);
	return slot_of(pending[innermost]) == slot ? drop_innermost() : 0;
}
