#include "utils/record/fates.h"

#include "utils/filter/hook_rules.h"
#include "utils/patch/leaves.h"

static bool is_paired_exit(const struct call_kinds *kinds, const struct call_kind *kind)
{
	return kind->flags & CALL_PAIRED &&
	       !kinds->arena->session->definitions[kind - kinds->all].site;
}

static bool is_culled(const struct call_kinds *kinds, const struct call_kind *kind)
{
	const uint64_t *has_open_calls = map_find(&kinds->culled_functions, kind->function);

	return has_open_calls && !(*has_open_calls && is_paired_exit(kinds, kind));
}

static bool is_leaf(const struct call_kinds *kinds, const struct call_kind *kind)
{
	uint64_t location = kinds->arena->session->definitions[kind - kinds->all].site;
	uint64_t site = 0;
	struct code_file *file = code_files_find(kinds->functions->files, location, &site);
	const struct symbol *function = file ? code_file_function(file, site - 1) : NULL;

	return function && !(kind->flags & (CALL_LIBRARY | CALL_PAIRED)) &&
	       is_leaf_function(file->elf, function, site);
}

static enum fate fate_of(const struct call_kinds *kinds, const struct call_kind *kind)
{
	if (kind->flags & KIND_HIDDEN && !(kind->flags & CALL_PAIRED))
		return FATE_HOOKED;
	if (is_culled(kinds, kind))
		return FATE_UNHOOKED;

	enum hook_need need = filter_hook_need(kinds->functions->filter, kind->function);
	bool can_sleep = !(kind->flags & CALL_PAIRED) &&
			 filter_rules_have_selection(kinds->functions->rules);

	if (need == HOOK_NEED_FOR_CALLEES)
		return is_leaf(kinds, kind) ? FATE_UNHOOKED : FATE_HOOKED;
	/* The returns of setjmp show where a jump has landed. */
	if (need == HOOK_NEED_NONE && !(kind->flags & KIND_RETURNS_TWICE))
		return FATE_UNHOOKED;
	return need != HOOK_NEED_ALWAYS && can_sleep ? FATE_SLEEPS : FATE_HOOKED;
}

static void give_order(struct call_kinds *kinds, uint32_t id)
{
	struct session *session = kinds->arena->session;
	struct call_kind *kind = &kinds->all[id];
	enum fate fate = fate_of(kinds, kind);

	if (fate == FATE_HOOKED || fate == session->fates[id])
		return;
	/* Its entries and exits go off one by one, and so would no longer match. */
	if (kind->flags & CALL_PAIRED) {
		kind->flags |= KIND_HIDDEN;
		kind->plain_caller = UNKNOWN_BODY;
	}
	if (!(kind->flags & KIND_INLINED))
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

	if (caller_fate && (*caller_fate == FATE_UNHOOKED ||
			    kinds->arena->session->fates[kind - kinds->all] != FATE_SLEEPS))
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

void fates_cull(struct call_kinds *kinds, uint32_t function, bool has_open_calls)
{
	map_set(&kinds->culled_functions, function, has_open_calls);
	for (uint32_t id = 1; id <= kinds->highest_id; id++) {
		if (kinds->all[id].flags && kinds->all[id].function == function)
			give_order(kinds, id);
	}
	for (uint32_t id = 1; id <= kinds->highest_id; id++)
		doubt_caller(kinds, &kinds->all[id]);
}
