#include "utils/patch/hook_points.h"

#include "arch/x86_64/patch/frame_use.h"
#include "libmcount/layout.h"
#include "utils/base/strings.h"

struct marker {
	struct patches *patches;
	struct disassembly *listing;
	const struct symbol *symbol;
	const struct scanned_function *scanned;
	const struct patched_function *function;
	bool hooks_exits; /* it is traced, and its ends are wanted */
	bool checks_pointers;
	bool has_cases;
	uint16_t loaded_imports[POINTER_REGISTERS]; /* the last for each, as `likely_import` */
	struct hook_outcome outcome;
};

static bool never_returns(const char *name)
{
	static const char *const names[] = {
		"abort",
		"exit",
		"_exit",
		"__assert_fail",
		"__stack_chk_fail",
		"__cxa_throw",
		"__cxa_rethrow",
		"_Unwind_Resume",
		"_ZSt9terminatev",
		"longjmp",
		"_longjmp",
		"siglongjmp",
		"__longjmp_chk",
		"pthread_exit",
	};

	return is_among(name, names) || (starts_with(name, "_ZSt") && strstr(name, "__throw_"));
}

static bool is_of_c_library(const struct import *import)
{
	static const char *const libraries[] = {"libc.so.6", "libm.so.6", "libstdc++.so.6",
						"libgcc_s.so.1"};

	return import && import->library && is_among(import->library, libraries);
}

/* See libmcount/wrapped_calls.h. The others look at their return address, or use it twice. */
static bool may_be_wrapped(const struct import *import)
{
	static const char *const parts[] = {"dl",   "backtrace", "jmp",     "context",
					    "fork", "clone",     "syscall", "_Unwind"};

	/* `_ZdlPv` is C++'s delete. */
	for (size_t i = 0; !starts_with(import->name, "_Z") && i < ARRAY_SIZE(parts); i++) {
		if (strstr(import->name, parts[i]))
			return false;
	}
	return is_of_c_library(import);
}

/* Their pointers lead to what they stand in for. */
static bool is_of_sanitizer(const char *name)
{
	static const char *const prefixes[] = {
		"__asan",         "__tsan",           "__msan",
		"__lsan",         "__ubsan",          "__sanitizer",
		"__interceptor_", "___interceptor_",  "_ZN6__asan",
		"_ZN6__tsan",     "_ZN6__msan",       "_ZN6__lsan",
		"_ZN7__ubsan",    "_ZN11__sanitizer", "_ZN14__interception",
	};

	/* Most names in C++ start as these do, and few have either part. */
	return name && (strstr(name, "san") || strstr(name, "interce")) &&
	       starts_with_any(name, prefixes);
}

static struct hook hook_of(const struct site_hooks *hooks, enum hook_kind kind)
{
	return (struct hook){hooks->site, kind, hooks->guards};
}

static struct hook exit_hook_of(const struct site_hooks *hooks)
{
	return hook_of(hooks, HOOK_EXIT + hooks->exit_path);
}

static struct hook entry_hook_of(const struct marker *marker, enum hook_kind first)
{
	const struct patched_function *function = marker->function;
	bool is_open = function->misses_exits && marker->hooks_exits;

	return hook_of(&function->hooks,
		       is_open ? HOOK_OPEN_ENTRY : first + function->hooks.entry_path);
}

static const struct import *import_of(const struct patches *patches, uint32_t import)
{
	return &patches->scan.imports->functions.items[import];
}

/* `entry` is the hook that records the call, if its import has a site. 0 if it needs no stub. */
static uint32_t add_wrapping_stub(struct patches *patches, uint32_t number, enum hook_kind entry,
				  enum hook_kind wrapper)
{
	const struct import *import = import_of(patches, number);
	const struct site_hooks *hooks = &patches->imports[number].hooks;
	bool may_wrap = patches->policy->records_exits && may_be_wrapped(import);

	if (!hooks->site && !may_wrap)
		return 0;
	return stubs_add_import(&patches->stubs,
				hooks->site ? hook_of(hooks, entry) : (struct hook){0},
				import->got_address, import->stub_number,
				(struct hook){number, may_wrap ? wrapper : HOOK_NONE, 0});
}

uint32_t add_open_import_stub(struct patches *patches, uint32_t import)
{
	return patches->imports[import].hooks.site
		       ? add_wrapping_stub(patches, import, HOOK_OPEN_ENTRY, HOOK_LAST_TAIL)
		       : 0;
}

static uint32_t stub_for_call(struct patches *patches, uint32_t number)
{
	struct patched_import *import = &patches->imports[number];

	if (!import->stub)
		import->stub = stubs_add_import(
			&patches->stubs,
			hook_of(&import->hooks, HOOK_ENTRY + import->hooks.entry_path),
			import_of(patches, number)->got_address,
			import_of(patches, number)->stub_number, (struct hook){0});
	return import->stub;
}

/* For a call whose return runs no exit hook of the import's own. */
static enum hook_kind entry_without_exit(const struct patches *patches, uint32_t import)
{
	const struct site_hooks *hooks = &patches->imports[import].hooks;

	return hooks->exit_path ? HOOK_OPEN_ENTRY : HOOK_ENTRY + hooks->entry_path;
}

static uint32_t stub_for_jump(struct patches *patches, uint32_t number)
{
	struct patched_import *import = &patches->imports[number];

	import->tail_stub =
		import->tail_stub
			?: add_wrapping_stub(patches, number, entry_without_exit(patches, number),
					     HOOK_LAST_TAIL);
	return import->tail_stub;
}

bool wrap_call(struct patches *patches, struct node *call)
{
	uint32_t link = link_of(&patches->scan, &call->instruction);

	if (link < LINK_IMPORT || !call->stub ||
	    !may_be_wrapped(import_of(patches, link - LINK_IMPORT)))
		return false;
	call->stub = add_wrapping_stub(patches, link - LINK_IMPORT,
				       entry_without_exit(patches, link - LINK_IMPORT),
				       HOOK_WRAPPED_CALL);
	return true;
}

static void hook_return(struct marker *marker, const struct node *call, struct hook hook)
{
	struct node *next = node_returned_to(call);

	/* It is as good as hooked, if it cannot return. */
	if ((!next || !hook.kind) && marker->patches->policy->records_exits)
		return_sites_add(&marker->patches->scan.returns, call->instruction.end,
				 RETURN_HOOKED);
	/* After a call that never returns may come a case that keeps values below the stack. */
	if (next && hook.kind && marker->patches->policy->records_exits &&
	    !(next->is_shared && frame_use_of(marker->listing).uses_red_zone))
		next->on_arrival = hook;
}

static void watch_return(struct marker *marker, const struct node *call)
{
	hook_return(marker, call,
		    (struct hook){call->instruction.end % WATCHED_RETURNS, HOOK_WATCHED_RETURN,
				  marker->patches->return_guards});
}

/* The function that starts at the target of a direct call or jump, or NULL. */
static const struct patched_function *callee_of(const struct patches *patches,
						const struct node *node)
{
	uint64_t address = target_of(&node->instruction);
	const struct symbol *symbol = ways_to(&patches->scan.map, address) & WAY_SYMBOL
					      ? symbol_holding(patches->scan.symbols, address)
					      : NULL;

	return symbol ? &patches->functions[symbol - patches->scan.symbols->items] : NULL;
}

static void mark_compiled_hook(struct marker *marker, struct node *node, enum link_kind link)
{
	bool is_traced = marker->function->hooks.site;

	if (link == LINK_PAIRED_ENTRY || link == LINK_PAIRED_EXIT)
		node->callee.kind =
			link == LINK_PAIRED_ENTRY ? HOOK_PAIRED_ENTRY : HOOK_PAIRED_EXIT;
	else if (link == LINK_START_UP || !is_call(&node->instruction))
		return;
	else if (link == LINK_RETURN || !is_traced)
		node->is_removed = true;
	else
		node->callee =
			entry_hook_of(marker, link == LINK_MCOUNT ? HOOK_FRAMED_ENTRY : HOOK_ENTRY);
}

static void mark_call_out(struct marker *marker, struct node *node, uint32_t link)
{
	struct patches *patches = marker->patches;
	const struct import *import = link ? import_of(patches, link - LINK_IMPORT) : NULL;
	const struct site_hooks *hooks = link ? &patches->imports[link - LINK_IMPORT].hooks : NULL;

	if (hooks && hooks->site) {
		node->stub = stub_for_call(patches, link - LINK_IMPORT);
		hook_return(marker, node,
			    never_returns(import->name) ? (struct hook){0} : exit_hook_of(hooks));
	} else if (patches->has_traced_functions && !is_of_c_library(import)) {
		watch_return(marker, node);
	}
}

static void note_load(struct marker *marker, const struct instruction *load)
{
	const uint64_t *link = map_find(&marker->patches->scan.links, reference_of(load));
	uint64_t import = link && *link >= LINK_IMPORT ? *link - LINK_IMPORT + 1 : 0;

	marker->loaded_imports[register_loaded(load)] = import <= UINT16_MAX ? import : 0;
}

static void check_pointer(const struct marker *marker, struct node *node)
{
	int pointer = register_followed(&node->instruction);

	node->checks_pointer = marker->checks_pointers;
	node->likely_import = pointer < 0 ? 0 : marker->loaded_imports[pointer];
}

static void mark_call(struct marker *marker, struct node *node, uint32_t link)
{
	struct patches *patches = marker->patches;
	const struct patched_function *callee = callee_of(patches, node);

	if (link || range_holding(&patches->scan.plt, target_of(&node->instruction))) {
		mark_call_out(marker, node, link);
	} else if (node->instruction.form.flow == FLOW_INDIRECT_CALL) {
		check_pointer(marker, node);
		if (marker->checks_pointers || marker->function->hooks.site ||
		    (patches->has_traced_functions &&
		     marker->scanned->traits & TRAIT_STARTS_AS_CALLED))
			watch_return(marker, node);
	} else if (callee) {
		node->stub = callee->stand_in;
		if (callee->ends_unseen)
			watch_return(marker, node);
	}
}

/* The function leaves by this jump, to one that may return without running an exit hook. */
static void leave_open(struct marker *marker, struct node *node)
{
	const struct site_hooks *hooks = &marker->function->hooks;

	marker->outcome.ends_unseen = true;
	if (marker->hooks_exits)
		node->before =
			hook_of(hooks, hooks->exit_path ? HOOK_TAIL_GENERAL : HOOK_OPEN_TAIL);
}

static void mark_jump_to_import(struct marker *marker, struct node *node, uint32_t import)
{
	const struct site_hooks *hooks = &marker->patches->imports[import].hooks;

	if (!hooks->site && !marker->hooks_exits)
		return;
	node->stub = stub_for_jump(marker->patches, import);
	marker->outcome.jumps_away |= !hooks->site;
	if (!marker->patches->policy->records_exits)
		return;
	node->before = (struct hook){0, HOOK_OPEN_TAIL, hooks->guards & GUARD_SLEEP};
	leave_open(marker, node);
}

/* A function's frame may still be in use there, and so may the flags. */
static bool may_be_cold_part(const struct patches *patches, const struct patched_function *callee)
{
	size_t index = callee - patches->functions;
	const struct symbol *symbol = &patches->scan.symbols->items[index];
	const struct scanned_function *function = &patches->scan.functions[index];

	return function->owner != index || function->traits & TRAIT_STARTS_OTHERWISE ||
	       (!symbol->name && !callee->hooks.site &&
		!(ways_to(&patches->scan.map, symbol->address) & (WAY_CALL | WAY_POINTER)));
}

static void mark_direct_jump(struct marker *marker, struct node *node)
{
	struct patches *patches = marker->patches;
	const struct patched_function *callee = callee_of(patches, node);

	if (range_holding(&patches->scan.plt, target_of(&node->instruction))) {
		marker->outcome.jumps_away = true;
		if (marker->hooks_exits)
			leave_open(marker, node);
		return;
	}
	if (!callee || may_be_cold_part(patches, callee)) {
		marker->outcome.misses_exits = true;
		return;
	}
	node->stub = callee->stand_in;
	marker->outcome.ends_unseen |= callee->ends_unseen;
	marker->outcome.jumps_away |= !callee->hooks.site;
	if (!marker->hooks_exits)
		return;
	if (marker->function->hooks.exit_path || !callee->hooks.site || patches->policy->may_cull)
		leave_open(marker, node);
	else
		node->before = hook_of(&marker->function->hooks, HOOK_TAIL);
}

static void mark_indirect_jump(struct marker *marker, struct node *node)
{
	enum jump_role role = role_of_jump(marker->listing, node, marker->has_cases);

	marker->outcome.misses_exits |= role == JUMP_EITHER;
	if (role != JUMP_TAIL_CALL)
		return;
	check_pointer(marker, node);
	leave_open(marker, node);
}

/* A function with the compiler's hook that jumps to its own start is called again. */
static bool is_inner_jump(const struct marker *marker, const struct node *node)
{
	return node->target != NO_NODE &&
	       !(node->target == marker->listing->first && marker->scanned->hook_return);
}

static void mark_node(struct marker *marker, struct node *node)
{
	const struct instruction *instruction = &node->instruction;
	enum flow flow = instruction->form.flow;
	uint32_t link = node->target == NO_NODE ? link_of(&marker->patches->scan, instruction) : 0;

	if (link && link < LINK_IMPORT)
		mark_compiled_hook(marker, node, link);
	else if (is_call(instruction))
		mark_call(marker, node, link);
	else if (link)
		mark_jump_to_import(marker, node, link - LINK_IMPORT);
	else if (flow == FLOW_INDIRECT_JUMP)
		mark_indirect_jump(marker, node);
	else if (target_of(instruction) && !is_inner_jump(marker, node))
		mark_direct_jump(marker, node);
	else if (flow == FLOW_RETURN && instruction->form.immediate_offset)
		marker->outcome.misses_exits = true;
	else if (flow == FLOW_RETURN && marker->hooks_exits)
		node->before = exit_hook_of(&marker->function->hooks);
	else if (is_syscall(instruction) && marker->patches->hooks_syscalls &&
		 may_concern_hooks(node))
		node->before.kind = HOOK_SYSCALL;
}

/* Keeps the layout from moving what an indirect jump may lead to unseen. */
static void protect_jump_targets(struct marker *marker)
{
	struct disassembly *listing = marker->listing;
	uint32_t traits = marker->scanned->traits;
	bool is_unsure = traits & TRAIT_HIDES_LABELS;

	if (!(traits & TRAIT_JUMPS_INDIRECTLY))
		return;
	vector_for_each(node, &listing->nodes)
		marker->has_cases |= node->is_shared && !node->is_landing_pad;
	for (size_t i = 0; !marker->has_cases && i < listing->nodes.count; i++) {
		const struct node *node = &listing->nodes.items[i];

		is_unsure |= node->instruction.form.flow == FLOW_INDIRECT_JUMP &&
			     role_of_jump(listing, node, false) == JUMP_WITHIN;
	}
	if (!is_unsure)
		return;
	find_depths(listing);
	disassembly_assume_any_target(listing);
	marker->has_cases = true;
}

static bool runs_off_its_end(const struct node *node)
{
	return node->instruction.form.flow == FLOW_ON && !node_after(node);
}

struct hook_outcome mark_hook_points(struct patches *patches, uint32_t function,
				     struct disassembly *listing)
{
	struct marker marker = {
		.patches = patches,
		.listing = listing,
		.symbol = &patches->scan.symbols->items[function],
		.scanned = &patches->scan.functions[function],
		.function = &patches->functions[function],
	};

	marker.hooks_exits = marker.function->hooks.site && patches->policy->records_exits;
	/* Code without an unwind entry may be another language's, with a stack of its own kind. */
	marker.checks_pointers =
		patches->policy->records_pointers && !patches->refusal &&
		(marker.scanned->traits & TRAIT_STARTS_AS_CALLED || marker.function->hooks.site) &&
		!is_of_sanitizer(marker.symbol->name);
	protect_jump_targets(&marker);
	if (marker.function->hooks.site && !marker.scanned->hook_return)
		disassembly_opening(listing)->on_arrival = entry_hook_of(&marker, HOOK_ENTRY);
	vector_for_each(node, &listing->nodes) {
		if (node->instruction.form.flow > FLOW_NOP)
			mark_node(&marker, node);
		else if (register_loaded(&node->instruction) >= 0)
			note_load(&marker, &node->instruction);
		marker.outcome.misses_exits |= runs_off_its_end(node);
	}
	return marker.outcome;
}
