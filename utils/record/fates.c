#include "utils/record/fates.h"

#include "utils/filter/hook_rules.h"

static enum fate fate_of(const struct call_kinds *kinds, const struct call_kind *kind)
{
	/* The returns of setjmp show where a jump has landed. */
	if (kind->flags & (KIND_HIDDEN | KIND_RETURNS_TWICE | CALL_PAIRED))
		return FATE_HOOKED;
	if (map_find(&kinds->unhooked_functions, kind->function))
		return FATE_UNHOOKED;
	switch (filter_hook_need(kinds->functions->filter, kind->function)) {
	case HOOK_NEED_NONE:
		return FATE_UNHOOKED;
	case HOOK_NEED_IN_SELECTION:
		return FATE_SLEEPS;
	default:
		return FATE_HOOKED;
	}
}

static void give_order(struct call_kinds *kinds, uint32_t id)
{
	struct session *session = kinds->arena->session;
	const struct call_kind *kind = &kinds->all[id];
	enum fate fate = fate_of(kinds, kind);

	if (fate == FATE_HOOKED)
		return;
	map_set(&kinds->body_fates, kind->body, fate);
	EXCHANGE(session->fates[id], fate);
	session->orders[kinds->order_count++ % MAX_ORDERS] = id;
	STORE(session->order_count, kinds->order_count);
}

/*
 * An open call of the caller's function may be an earlier one, which was still recorded. A sleeping
 * caller is awake whenever the calls of other sleepers matter.
 */
static void doubt_caller(const struct call_kinds *kinds, struct call_kind *kind)
{
	const uint64_t *caller_fate = map_find(&kinds->body_fates, kind->caller);

	if (caller_fate && (*caller_fate == FATE_UNHOOKED || fate_of(kinds, kind) != FATE_SLEEPS))
		kind->caller = UNKNOWN_BODY;
}

void fates_decide(struct call_kinds *kinds, uint32_t id)
{
	if (!kinds->arena->settings.unhooks)
		return;
	kinds->highest_id = MAX(kinds->highest_id, id);
	give_order(kinds, id);
	doubt_caller(kinds, &kinds->all[id]);
}

void fates_unhook(struct call_kinds *kinds, uint32_t function)
{
	map_set(&kinds->unhooked_functions, function, true);
	for (uint32_t id = 1; id <= kinds->highest_id; id++) {
		if (kinds->all[id].flags && kinds->all[id].function == function)
			give_order(kinds, id);
	}
	for (uint32_t id = 1; id <= kinds->highest_id; id++)
		doubt_caller(kinds, &kinds->all[id]);
}
