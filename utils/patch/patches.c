#include "utils/patch/patches.h"

#include "arch/x86_64/patch/frame_use.h"
#include "arch/x86_64/patch/layout.h"
#include "arch/x86_64/patch/rewrite.h"
#include "utils/base/strings.h"
#include "utils/patch/hook_points.h"
#include "utils/symbols/dynamic.h"

const char *reason_text(enum reason reason)
{
	static const char *const texts[] = {
		[REASON_START_UP] = "it is the C runtime's start-up or exit code",
		[REASON_NOT_CALLED] = "it may be entered other than by a call",
		[REASON_UNREADABLE] = "it has instructions that cannot be decoded",
		[REASON_TOO_SHORT] = "it is shorter than a jump",
		[REASON_ENTERED] = "there is no room for a jump at its start",
	};

	return texts[reason];
}

static bool is_start_up_code(const char *name)
{
	static const char *const names[] = {
		"_start",
		"_init",
		"_fini",
		"__gmon_start__",
		"__return__",
		"atexit",
		"frame_dummy",
		"register_tm_clones",
		"deregister_tm_clones",
		"__do_global_dtors_aux",
		"__libc_csu_init",
		"__libc_csu_fini",
		"_dl_relocate_static_pie",
	};

	return name && !starts_with(name, "_Z") && is_among(name, names);
}

static const char *refusal_of(struct elf_module *module)
{
	GElf_Shdr header;

	if (elf_module_exports(module, "_rtld_global"))
		return "it is the dynamic loader";
	if (elf_file_section(elf_module_file(module), ".go.buildinfo", &header))
		return "Go's functions have stacks with no room for hooks";
	if (symbols_have_name(elf_module_symbols(module), "caml_program"))
		return "OCaml's functions have stacks with no room for hooks";
	if (dynamic_has_text_relocations(elf_module_dynamic(module)))
		return "the loader changes its code";
	return NULL;
}

static bool list_function(const struct patches *patches, uint32_t index,
			  struct disassembly *listing)
{
	const struct code_scan *scan = &patches->scan;

	disassembly_clear(listing);
	for (uint32_t part = scan->functions[index].first_part; part != NO_PART;
	     part = scan->functions[part].next_part) {
		const struct symbol *symbol = &scan->symbols->items[part];

		disassembly_add(listing, &scan->map, symbol->address,
				symbol->address + symbol->size);
	}
	disassembly_link(listing, scan->symbols->items[index].address);
	listing->is_doubtful |= scan->functions[index].traits & TRAIT_UNREADABLE;
	return listing->first != NO_NODE;
}

/*
 * The cold part of a function that has no frame starts like any function. Without a name, only its
 * habits tell it from one that is reached by tail calls or pointers.
 */
static bool is_entered_by_calls(const struct patches *patches, uint32_t index,
				struct disassembly *listing)
{
	const struct symbol *symbol = &patches->scan.symbols->items[index];
	uint32_t traits = patches->scan.functions[index].traits;
	uint8_t ways = ways_to(&patches->scan.map, symbol->address);

	if (traits & TRAIT_STARTS_OTHERWISE || ways & WAY_CALL)
		return !(traits & TRAIT_STARTS_OTHERWISE);
	if (!list_function(patches, index, listing))
		return false;

	struct frame_use use = frame_use_of(listing);

	/* Such as the code that a fiber's function returns to. */
	if (use.drops_stack || (!(traits & TRAIT_STARTS_AS_CALLED) && !use.returns))
		return false;
	return symbol->name || !(ways & WAY_BRANCH || traits & TRAIT_JUMPS_INTO_OTHER ||
				 (ways & WAY_JUMP && use.uses_red_zone));
}

static enum reason reason_against(struct patches *patches, uint32_t index,
				  struct disassembly *listing)
{
	const struct symbol *symbol = &patches->scan.symbols->items[index];
	uint8_t ways = ways_to(&patches->scan.map, symbol->address);

	if (is_start_up_code(symbol->name))
		return REASON_START_UP;
	if (!is_entered_by_calls(patches, index, listing))
		return REASON_NOT_CALLED;
	if (!is_shorter_than_jump(&patches->scan.map, symbol->address,
				  symbol->address + symbol->size))
		return REASON_NONE;
	if (!(ways & (WAY_CALL | WAY_JUMP)) ||
	    patches->scan.functions[index].traits & TRAIT_UNREADABLE)
		return REASON_TOO_SHORT;
	patches->functions[index].stand_in = stubs_add_jump(&patches->stubs, symbol->address);
	patches->functions[index].misses_calls = ways & WAY_POINTER;
	return REASON_NONE;
}

static void choose_function(struct patches *patches, uint32_t index, struct disassembly *listing)
{
	const struct patch_policy *policy = patches->policy;
	const struct symbol *symbol = &patches->scan.symbols->items[index];
	const struct scanned_function *scanned = &patches->scan.functions[index];
	struct patched_function *function = &patches->functions[index];
	bool is_leaf =
		!(scanned->traits & (TRAIT_LEADS_ON | TRAIT_MAY_CALL_OUT | TRAIT_UNREADABLE));

	function->is_chosen = policy->chooses && policy->chooses(policy->context, symbol);
	patches->has_chosen |= function->is_chosen;
	if (scanned->hook_return) {
		function->hooks = policy->add_function(
			policy->context, scanned->hook_return,
			slot_rule_of_hook(&patches->scan.map, symbol->address, scanned->hook_return,
					  scanned->hook_link == LINK_MCOUNT),
			is_leaf);
	} else if ((function->is_chosen ||
		    (policy->traces_sleds && scanned->traits & TRAIT_SLEDS)) &&
		   !(scanned->traits & TRAIT_HOOKED) && !patches->refusal) {
		function->reason = reason_against(patches, index, listing);
		/* Its hook counts as returning to its second byte. */
		if (!function->reason)
			function->hooks = policy->add_function(policy->context, symbol->address + 1,
							       SLOT_ON_TOP, is_leaf);
	}
	patches->has_traced_functions |= function->hooks.site != 0;
}

static bool is_function(const struct patches *patches, uint32_t index)
{
	const struct scanned_function *scanned = &patches->scan.functions[index];

	return (scanned->traits & (TRAIT_CODE | TRAIT_LINKER_STUB)) == TRAIT_CODE &&
	       scanned->owner == index;
}

static void choose_sites(struct patches *patches, struct disassembly *listing)
{
	const struct patch_policy *policy = patches->policy;
	const import_vector *imports = &patches->scan.imports->functions;
	bool records_imports = false;

	for (size_t i = 0; i < imports->count; i++) {
		patches->imports[i].hooks = policy->add_import(policy->context, &imports->items[i]);
		records_imports |= patches->imports[i].hooks.site != 0;
	}
	for (uint32_t i = 0; i < patches->scan.symbols->count; i++) {
		if (is_function(patches, i))
			choose_function(patches, i, listing);
	}

	patches->return_guards = policy->guards_of_returns(policy->context);

	bool is_recorded = patches->has_traced_functions || policy->records_pointers;
	uint32_t wanted = TRAIT_HOOKED | (is_recorded || records_imports ? TRAIT_CALLS_OUT : 0) |
			  (is_recorded ? TRAIT_MAY_CALL_OUT : 0);

	for (uint32_t i = 0; i < patches->scan.symbols->count; i++) {
		struct patched_function *function = &patches->functions[i];
		uint32_t traits = patches->scan.functions[i].traits;

		function->is_dirty = function->hooks.site || traits & wanted;
		/* Rewriting would find it out, but then the callers would be rewritten twice. */
		function->ends_unseen = traits & TRAIT_JUMPS_OUT && policy->records_exits &&
					(function->hooks.site || policy->records_pointers);
	}
}

static void note_loss(struct patches *patches, uint32_t index, struct node *node,
		      struct hook_outcome *outcome)
{
	struct patched_function *function = &patches->functions[index];
	const struct symbol *callee =
		node->stub ? symbol_holding(patches->scan.symbols, target_of(&node->instruction))
			   : NULL;

	outcome->misses_exits |= node->before.kind && node->before.kind != HOOK_SYSCALL;
	if (node->on_arrival.kind >= HOOK_EXIT && !wrap_call(patches, node - 1))
		function->lost_returns++;
	function->lost_pointer_calls += node->checks_pointer;
	if (callee && !has_long_reach(&node->instruction))
		patches->functions[callee - patches->scan.symbols->items].misses_calls = true;
}

static void write_function(struct patches *patches, struct patched_function *function,
			   struct disassembly *listing)
{
	function->first_edit = patches->stubs.edits.count;
	rewrite_function(&patches->stubs, listing);
	function->edit_count = patches->stubs.edits.count - function->first_edit;
	if (listing->is_stand_in)
		stubs_aim(&patches->stubs, function->stand_in,
			  listing->nodes.items[listing->first].copy);
	vector_for_each(node, &listing->nodes) {
		if (node->on_arrival.kind >= HOOK_EXIT)
			return_sites_add(&patches->scan.returns, return_address_at(node),
					 RETURN_HOOKED);
	}
}

/* True if it turned out other than its callers have assumed. */
static bool rewrite(struct patches *patches, uint32_t index, struct disassembly *listing)
{
	struct patched_function *function = &patches->functions[index];
	const struct patched_function before = *function;

	function->is_dirty = false;
	function->lost_pointer_calls = 0;
	function->lost_returns = 0;
	if (!is_function(patches, index) ||
	    is_start_up_code(patches->scan.symbols->items[index].name) ||
	    !list_function(patches, index, listing))
		return false;

	struct hook_outcome outcome = mark_hook_points(patches, index, listing);
	const struct node *opening = disassembly_opening(listing);

	listing->is_stand_in = function->stand_in && function->hooks.site;
	if (listing->is_doubtful || (patches->refusal && !function->hooks.site))
		disassembly_pin(listing);
	lay_out(listing);
	vector_for_each(node, &listing->nodes) {
		if (node->is_lost)
			note_loss(patches, index, node, &outcome);
		outcome.misses_exits |= listing->is_stand_in && is_call(&node->instruction);
	}
	if (opening->on_arrival.kind && opening->is_lost) {
		function->hooks.site = 0;
		function->reason = listing->is_doubtful ? REASON_UNREADABLE : REASON_ENTERED;
	}
	function->misses_exits |= outcome.misses_exits && function->hooks.site;
	function->jumps_away = outcome.jumps_away;
	function->ends_unseen |=
		(outcome.ends_unseen || function->misses_exits) && patches->policy->records_exits;
	function->is_dirty = function->hooks.site != before.hooks.site ||
			     function->misses_exits != before.misses_exits;
	if (!function->is_dirty)
		write_function(patches, function, listing);
	return function->hooks.site != before.hooks.site ||
	       function->ends_unseen != before.ends_unseen;
}

static void rewrite_all(struct patches *patches, struct disassembly *listing)
{
	size_t count = patches->scan.symbols->count;
	AUTO_FREE bool *is_news = xcalloc(count + 1, sizeof(*is_news));

	for (size_t i = 0; i < count; i++)
		is_news[i] = patches->functions[i].stand_in || patches->functions[i].ends_unseen;
	for (bool goes_on = true; goes_on;) {
		goes_on = false;
		vector_for_each(transfer, &patches->scan.transfers)
			patches->functions[transfer->source].is_dirty |= is_news[transfer->target];
		for (size_t i = 0; i < count; i++) {
			is_news[i] = false;
			while (patches->functions[i].is_dirty)
				is_news[i] |= rewrite(patches, i, listing);
			goes_on |= is_news[i];
		}
	}
}

static void redirect_loose(struct patches *patches, uint64_t address)
{
	struct instruction transfer;
	uint32_t link = code_map_read(&patches->scan.map, address, &transfer)
				? link_of(&patches->scan, &transfer)
				: LINK_NONE;
	uint32_t stub = link >= LINK_IMPORT && !target_of(&transfer)
				? add_open_import_stub(patches, link - LINK_IMPORT)
				: 0;

	if (stub)
		stubs_redirect(&patches->stubs, &transfer, stub);
}

/* For the calls that no rewritten function makes, and for a PLT stub that serves as a pointer. */
static void redirect_the_rest(struct patches *patches)
{
	struct patched_function *rest = &patches->functions[patches->scan.symbols->count];

	rest->first_edit = patches->stubs.edits.count;
	vector_for_each(import, &patches->scan.imports->functions)
		redirect_loose(patches, import->stub_jump);
	/* Without section headers, the PLT is among them. */
	for (size_t i = 0; patches->scan.plt.count && i < patches->scan.loose_links.count; i++)
		redirect_loose(patches, patches->scan.loose_links.items[i]);
	rest->edit_count = patches->stubs.edits.count - rest->first_edit;
}

bool patches_init(struct patches *patches, struct elf_module *module,
		  const struct patch_policy *policy)
{
	struct disassembly listing = {0};

	*patches = (struct patches){.policy = policy};
	stubs_init(&patches->stubs);
	if (!code_scan_init(&patches->scan, module))
		return false;
	patches->functions = xcalloc(patches->scan.symbols->count + 1, sizeof(*patches->functions));
	patches->imports =
		xcalloc(patches->scan.imports->functions.count + 1, sizeof(*patches->imports));
	patches->refusal = refusal_of(module);
	patches->is_libc = elf_module_exports(module, "gnu_get_libc_version");
	/* The runtime stands in for the functions with which libc makes its own. */
	patches->hooks_syscalls = !patches->refusal && !patches->is_libc;
	choose_sites(patches, &listing);
	rewrite_all(patches, &listing);
	redirect_the_rest(patches);
	stubs_finish(&patches->stubs);
	disassembly_deinit(&listing);
	return true;
}

void patches_deinit(struct patches *patches)
{
	code_scan_deinit(&patches->scan);
	stubs_deinit(&patches->stubs);
	free(patches->functions);
	free(patches->imports);
}
