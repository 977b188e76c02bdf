#include "libmcount/new_edge.h"

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/counters.h"
#include "libmcount/definitions.h"
#include "libmcount/library_calls.h"
#include "libmcount/modules.h"
#include "libmcount/patches.h"
#include "libmcount/quick_payload.h"
#include "libmcount/rerouting.h"
#include "libmcount/session.h"
#include "libmcount/survey.h"
#include "libmcount/trampolines.h"
#include "libmcount/unhooking.h"

#define KEY_TAIL (UINT64_C(1) << KEY_TAIL_BIT)
#define KEY_PREDICTED (UINT64_C(1) << KEY_PREDICTED_BIT)
/* The paired hooks' fast paths know no detours, but they do not find a key with this bit. */
#define KEY_SLOW (UINT64_C(1) << 62)
/* Endless tail calls must not need endless edges. */
#define LONGEST_CHAIN 4

/*
 * A tail call normally takes over its caller's return, and one exit ends them both. Only a caller
 * whose return value is wanted keeps its own thunk in the way.
 */
static bool keeps_thunk(const struct edge *edge)
{
	return edge->detours & DETOUR_EXIT && edge->chain_length < LONGEST_CHAIN;
}

uintptr_t key_of_return(uintptr_t return_address)
{
	const struct edge *caller = edge_of_thunk(return_address);

	if (!caller)
		return return_address;
	if (keeps_thunk(caller))
		return caller->thunk | KEY_TAIL;
	return caller->jump | KEY_TAIL | (edge_is_predicted(caller) ? KEY_PREDICTED : 0);
}

static void set_return(struct edge *edge, uintptr_t return_address)
{
	edge->key = key_of_return(return_address);
	edge->jump = edge->key & ~(KEY_TAIL | KEY_PREDICTED);

	const struct edge *next = edge_of_thunk(edge->jump);

	edge->real_return = next ? next->real_return : edge->jump;
	edge->chain_length = next ? next->chain_length + 1 : 0;
}

static void describe_caller(struct definition *definition, const struct edge *edge)
{
	definition->caller = known_location_of(edge->real_return);
	if (edge->key & KEY_TAIL)
		definition->flags |= CALL_TAIL;
	else if (returns_from_signal(edge->real_return))
		definition->flags |= CALL_SIGNAL;
	else if (!follows_a_call(edge->real_return) && !follows_moved_call(edge->real_return))
		definition->flags |= CALL_ROOT;
}

static void apply_plan(struct edge *edge, struct definition *definition)
{
	const struct function_plan *plan =
		plan_for_site(definition->site,
			      definition->flags & CALL_LIBRARY ? REQUEST_IMPORT : REQUEST_FUNCTION);

	if (!plan)
		return;
	edge->plan = (const uint8_t *)plan - session->plans;
	if (plan->keeps_return_address)
		definition->flags |= CALL_NO_EXIT;
	if (plan->entry_size) {
		definition->flags |= CALL_ARGUMENTS;
		edge->detours |= DETOUR_ENTRY;
	}
	if (plan->exit_size) {
		definition->flags |= CALL_RETVAL;
		edge->detours |= DETOUR_EXIT;
	}
	if (is_quick_program(plan->programs, plan->entry_size))
		edge->detours |= DETOUR_QUICK_ENTRY;
	if (is_quick_program(plan->programs + plan->entry_size, plan->exit_size))
		edge->detours |= DETOUR_QUICK_EXIT;
	if (plan->wakes_hooks) {
		edge->wakes_hooks = true;
		edge->detours = DETOUR_ENTRY | DETOUR_EXIT;
	}
	if (plan->counters)
		edge->detours = DETOUR_ENTRY | DETOUR_EXIT;
	if (keeps_thunk(edge))
		definition->flags |= CALL_CHAINS;
}

static bool may_have_plan(uintptr_t site)
{
	const struct module *module = known_module_holding(site);

	return !module || span_holds(module->planned, site - 1);
}

static bool define(struct edge *edge, const struct definition *definition)
{
	edge->word = word_of_call(0, definition_id(definition));
	return edge->word != 0;
}

static enum slot_rule slot_rule_of(enum hook_kind kind, const struct hook_registers *registers)
{
	if (kind == HOOK_AFTER_PROLOGUE)
		return slot_rule_after_prologue(registers);
	if (kind == HOOK_BEFORE_PROLOGUE)
		return slot_rule_before_prologue(registers);
	return SLOT_ON_TOP;
}

bool has_plain_slot(const struct edge *edge)
{
	return edge->slot_rule == SLOT_ABOVE_FRAME || edge->slot_rule == SLOT_ON_TOP;
}

static uint8_t counting_detours(const struct edge *edge, const struct definition *definition)
{
	if (definition->caller == NO_LOCATION && !(definition->flags & (CALL_LIBRARY | CALL_ROOT)))
		return DETOUR_ENTRY | DETOUR_FAR_CALLER;
	if (definition->flags & CALL_TAIL || !has_plain_slot(edge))
		return DETOUR_ENTRY;
	return DETOUR_ENTRY | DETOUR_QUICK_COUNT;
}

/*
 * To land an exception, that library overwrites the place where it found the frame's address.
 * Behind a thunk, this is the edge itself.
 */
static void yield_to_libunwind(struct edge *edge, struct definition *definition)
{
	if (!LOAD(process.throws_with_nongnu) || definition->flags & CALL_NO_EXIT)
		return;

	const struct module *caller = known_module_holding(origin_of_site(edge->real_return).site);

	if (caller ? !caller->has_landing_pads : !has_cxx_runtime())
		return;
	definition->flags |= CALL_NO_EXIT;
	edge->detours |= DETOUR_LOST_RETURN;
	STORE(session->has_yielded_to_libunwind, true);
}

static struct definition describe_call(struct edge *edge, enum hook_kind kind)
{
	bool is_import = kind == HOOK_LIBRARY_CALL;
	struct site_origin origin = origin_of_site(edge->site);
	struct definition definition = {
		.site = location_of(is_import ? got_entry_of_stub(edge->site) : origin.site),
		.flags = is_import ? CALL_LIBRARY : 0,
	};

	describe_caller(&definition, edge);
	if (is_import || may_have_plan(origin.site))
		apply_plan(edge, &definition);
	if (settings.entries_only || origin.is_entry_only)
		definition.flags |= CALL_NO_EXIT;
	yield_to_libunwind(edge, &definition);
	if (settings.counts_in_place)
		edge->detours = counting_detours(edge, &definition);
	else if (definition.flags & CALL_NO_EXIT || !has_plain_slot(edge))
		edge->detours = (edge->detours | DETOUR_ENTRY) & ~DETOUR_QUICK_ENTRY;
	return definition;
}

/* A thunk that replaces another must leave in the same way, to keep the predictor in step. */
static enum thunk_kind choose_thunk(struct edge *edge, enum hook_kind kind,
				    uintptr_t return_address)
{
	if (edge->jump != return_address)
		return edge->key & KEY_PREDICTED ? THUNK_PREDICTED : THUNK_PLAIN;
	edge->opens =
		kind == HOOK_LIBRARY_CALL ? settings.predicts_returns : is_rerouted(edge->site);
	return edge->opens ? THUNK_PREDICTED : THUNK_PLAIN;
}

const struct edge *new_call_edge(enum hook_kind kind, const struct hook_registers *registers,
				 struct edge *unkept)
{
	OWN_WORK;

	*unkept = (struct edge){.site = hook_site(registers),
				.slot_rule = slot_rule_of(kind, registers)};

	uintptr_t return_address = *slot_by_rule(unkept->slot_rule, registers);

	set_return(unkept, return_address);

	struct definition definition = describe_call(unkept, kind);
	bool wants_thunk = !(definition.flags & CALL_NO_EXIT);

	if (!edges_are_full() && define(unkept, &definition)) {
		enum thunk_kind thunk =
			wants_thunk ? choose_thunk(unkept, kind, return_address) : THUNK_NONE;
		const struct edge *edge = edge_add(unkept, thunk);

		if (edge) {
			prepare_quick_values(edge);
			unhooking_learn(edge);
			return edge;
		}
	}
	definition.flags |= CALL_NO_EXIT;
	if (!define(unkept, &definition))
		return NULL;
	if (wants_thunk)
		count_loss(LOST_RETURNS);
	return unkept;
}

static uint64_t add_paired_edge(struct edge *edge, const struct definition *definition)
{
	if (!define(edge, definition) || (edge->key == KEY_PAIRED_EXIT && is_unhooked(edge->word)))
		return edge->word;

	const struct edge *added = edge_add(edge, THUNK_NONE);

	if (added)
		unhooking_learn(added);
	return edge->word;
}

const struct function_plan *paired_plan(uintptr_t function)
{
	return settings.counters ? plan_for_site(location_of(function), REQUEST_PAIRED) : NULL;
}

static uintptr_t paired_key(uintptr_t function, uintptr_t key)
{
	return paired_plan(function) ? key | KEY_SLOW : key;
}

static const struct edge *find_paired_edge(uintptr_t site, uintptr_t key)
{
	return edge_find(site, key) ?: edge_find(site, key | KEY_SLOW);
}

uint64_t paired_entry_word(uintptr_t site, uintptr_t function, uintptr_t return_address)
{
	const struct edge *known = find_paired_edge(site, return_address);

	if (known)
		return known->word;

	OWN_WORK;
	struct edge edge = {.site = site};
	struct definition definition = {
		.site = location_of(site),
		.function = location_of(function),
		.flags = CALL_PAIRED,
	};

	set_return(&edge, return_address);
	describe_caller(&definition, &edge);
	edge.key = paired_key(function, return_address);
	survey_learn_return(return_address);
	/* These hooks cannot wake the others for a function that -F selects. */
	hold_hooks_awake();
	return add_paired_edge(&edge, &definition);
}

uint64_t paired_exit_word(uintptr_t function, bool is_tail_call)
{
	uintptr_t key = is_tail_call ? KEY_PAIRED_TAIL_EXIT : KEY_PAIRED_EXIT;
	const struct edge *known = find_paired_edge(function, key);

	if (known)
		return known->word;

	OWN_WORK;
	struct edge edge = {.site = function, .key = paired_key(function, key)};
	struct definition definition = {
		.function = location_of(function),
		.flags = CALL_PAIRED | (is_tail_call ? CALL_FRAME_GONE : 0),
	};

	return add_paired_edge(&edge, &definition);
}
