#include "utils/record/patcher.h"

#include <inttypes.h>

#include "utils/base/strings.h"
#include "utils/filter/hook_rules.h"
#include "utils/record/facts.h"
#include "utils/record/patch_witness.h"
#include "utils/record/sites.h"
#include "utils/symbols/hook_names.h"

/* In a file with more symbols, planning the values of all would keep the program from starting. */
#define MOST_EARLY_PLANS 32768
/* About what planning takes. */
#define BYTES_FOR_A_SYMBOL 1400

struct job {
	struct patcher *patcher;
	struct functions *functions;
	struct code_file *file;
	const char *module;
	bool is_program;
	bool records_imports;
};

struct tally {
	size_t patched;
	size_t partial;
	size_t entry_only;
	size_t hooked;
	size_t skipped;
};

static bool chooses(void *context, const struct symbol *function)
{
	const struct job *job = context;
	AUTO_NAMES struct symbol_names names;

	symbol_names_init(&names, job->functions, job->file, function);
	return filter_rules_want_patch(job->functions->rules, &names.all, job->is_program);
}

static uint64_t location_in(const struct code_file *file, uint64_t address)
{
	return file->location + (address - file->start);
}

static struct site_hooks add_function(void *context, uint64_t hook_return, enum slot_rule rule,
				      bool is_leaf)
{
	const struct job *job = context;
	const struct site_request request = {
		.location = location_in(job->file, hook_return),
		.role = ROLE_HOOKED,
		.slot_rule = rule,
		.is_leaf = is_leaf,
		.may_wait = elf_module_symbols(job->file->elf)->count > MOST_EARLY_PLANS,
	};

	return plan_site(&job->patcher->sites, &request);
}

static uint8_t guards_of_returns(void *context)
{
	const struct job *job = context;
	bool may_sleep =
		job->functions->spares_hooks && filter_rules_have_selection(job->functions->rules);

	return may_sleep && !job->patcher->sites.has_wakeful_hooks ? GUARD_SLEEP : 0;
}

/* The compiler calls these all over the program, which has not asked for it. */
static bool is_instrumentation(const char *name)
{
	static const char *const prefixes[] = {"__asan_", "__tsan_",  "__msan_",
					       "__lsan_", "__ubsan_", "__sanitizer_"};

	return starts_with_any(name, prefixes);
}

/* Even under --no-libcall, the filter is left to drop the calls that show where a jump landed. */
static bool wants_import(const struct job *job, const char *name)
{
	if (job->records_imports)
		return !is_instrumentation(name);
	return (job->is_program || job->functions->settings->nests_library_calls) &&
	       (import_returns_twice(name) || strcmp(name, "__cxa_begin_catch") == 0);
}

static struct site_hooks add_import(void *context, const struct import *import)
{
	const struct job *job = context;

	if (!wants_import(job, import->name))
		return (struct site_hooks){0};
	return plan_site(
		&job->patcher->sites,
		&(struct site_request){.location = location_in(job->file, import->got_address),
				       .role = ROLE_IMPORT});
}

static void explain(const struct job *job, const struct symbol *function, const char *what,
		    const char *why)
{
	if (!job->functions->settings->is_verbose)
		return;

	AUTO_NAMES struct symbol_names names;

	symbol_names_init(&names, job->functions, job->file, function);

	AUTO_FREE char *sentence =
		xasprintf("%s: %s %s: %s", job->module, what, names.all.name, why);

	job->patcher->notice(sentence);
}

static void count(const struct job *job, const struct patches *patches, size_t index,
		  struct tally *tally)
{
	const struct symbol *symbol = &patches->scan.symbols->items[index];
	const struct patched_function *function = &patches->functions[index];

	/* Those of libc are in printf, and lead to its own streams. */
	if (!patches->is_libc)
		ADD(job->patcher->sites.arena->session->losses[LOST_PATCHES],
		    function->lost_pointer_calls);
	if (function->lost_pointer_calls)
		explain(job, symbol, "may miss library calls in",
			"it calls through a pointer where there is no room for a hook");
	if (function->lost_returns)
		explain(job, symbol, "may estimate the ends of calls in",
			"there is no room for a hook where they return");
	if (function->misses_exits)
		explain(job, symbol, "may estimate the ends of",
			"not every way out of it can be hooked");
	if (!function->is_chosen)
		return;
	if (patches->scan.functions[index].traits & TRAIT_HOOKED) {
		tally->hooked++;
		return;
	}
	if (function->reason) {
		tally->skipped++;
		explain(job, symbol, "skipped", reason_text(function->reason));
		return;
	}
	tally->patched++;
	tally->partial += function->misses_calls;
	tally->entry_only += function->misses_exits;
	if (function->misses_calls)
		explain(job, symbol, "may miss calls of", reason_text(REASON_TOO_SHORT));
}

static void put_tally(struct text *out, const struct tally *tally)
{
	text_printf(out, "patched %zu function%s, skipped %zu", tally->patched,
		    plural(tally->patched), tally->skipped);
	if (tally->hooked)
		text_printf(out, "; %zu had hooks already", tally->hooked);
	if (tally->partial)
		text_printf(out, "; only the direct calls of %zu are traced", tally->partial);
	if (tally->entry_only)
		text_printf(out, "; the ends of %zu may be estimated", tally->entry_only);
}

static void report(const struct job *job, const struct patches *patches, const char *refusal)
{
	const struct functions *functions = job->functions;
	AUTO_TEXT struct text line = {0};
	struct tally tally = {0};

	for (size_t i = 0; i < patches->scan.symbols->count; i++)
		count(job, patches, i, &tally);
	if (!patches->has_chosen)
		return;
	text_printf(&line, "%s: ", job->module);
	if (refusal)
		text_printf(&line, "patched nothing, because %s", refusal);
	else
		put_tally(&line, &tally);
	write_fact(functions->writer, "process", "patching", "%s", text_string(&line));
	if (!functions->settings->is_verbose && tally.skipped + tally.partial + tally.entry_only)
		text_puts(&line, " (-v says why)");
	job->patcher->notice(text_string(&line));
}

/* What the hooks will read besides the plan's own bytes: the new sites, and their plans. */
struct hot_starts {
	uint32_t site;
	size_t plans;
};

static void set_hot_ranges(const struct arena *arena, struct hot_starts starts, uint32_t offset,
			   struct patch_plan *plan)
{
	size_t first_site = offsetof(struct session, sites);

	if (starts.plans == offset)
		return;
	plan->hot_ranges[0].start = first_site + starts.site * sizeof(struct site);
	plan->hot_ranges[0].end = first_site + MIN(LOAD(arena->session->last_site) + 1, MAX_SITES) *
						       sizeof(struct site);
	plan->hot_ranges[1].start = sizeof(struct session) + starts.plans;
	plan->hot_ranges[1].end = sizeof(struct session) + offset;
}

static uint32_t publish(const struct job *job, struct patches *patches, struct hot_starts starts)
{
	struct arena *arena = job->patcher->sites.arena;
	const struct patch_witness *witness = job->functions->settings->witness;
	size_t size = patches_plan_size(patches);
	uint32_t offset = 0;
	struct patch_plan *plan = size ? arena_add_plan(arena, size, &offset) : NULL;

	if (size && !plan)
		ADD(arena->session->losses[LOST_LIBRARY_CALLS], 1);
	if (!plan)
		return 0;
	patches_write_plan(patches, elf_module_file(job->file->elf), plan);
	set_hot_ranges(arena, starts, offset, plan);
	if (witness)
		witness->see_plan(witness->context, offset, plan, &patches->stubs);
	for (size_t i = 0; i < patches->scan.symbols->count; i++) {
		const struct patched_function *function = &patches->functions[i];

		if (function->hooks.site)
			arena->session->sites[function->hooks.site].flags |=
				(function->misses_exits ? SITE_NO_EXIT : 0) |
				(function->jumps_away ? SITE_JUMPS_AWAY : 0);
	}
	vector_for_each(call, &patches->scan.transfers) {
		if (!patches->functions[call->target].hooks.site &&
		    !(patches->scan.functions[call->target].traits & TRAIT_HOOKED))
			vector_push(&job->file->untraced_calls, *call);
	}
	job->file->returns = patches->scan.returns;
	patches->scan.returns = (struct return_sites){0};
	return offset;
}

static uint32_t plan_file(struct job *job, bool may_choose)
{
	const struct record_settings *settings = job->functions->settings;
	const struct arena *arena = job->patcher->sites.arena;
	const struct hot_starts starts = {MIN(LOAD(arena->session->last_site), MAX_SITES),
					  arena->plans_used};
	const struct patch_policy policy = {
		.context = job,
		.records_exits = !settings->entries_only,
		.records_pointers = job->records_imports,
		.traces_sleds = !may_choose,
		.may_cull = settings->culls,
		.chooses = may_choose ? chooses : NULL,
		.add_function = add_function,
		.add_import = add_import,
		.guards_of_returns = guards_of_returns,
	};
	struct patches patches;
	bool has_code =
		patches_init(&patches, job->file->elf, &policy) && elf_module_file(job->file->elf);
	uint32_t offset = has_code ? publish(job, &patches, starts) : 0;

	if (!has_code && job->is_program)
		ADD(arena->session->losses[LOST_LIBRARY_CALLS], 1);
	if (has_code)
		report(job, &patches,
		       patches.refusal
			       ?: (offset || !patches_plan_size(&patches)
					   ? NULL
					   : "there is no room for its plan"));
	job->patcher->has_chosen |= patches.has_chosen;
	patches_deinit(&patches);
	return offset;
}

void patcher_load_decoder(void)
{
	instruction_reader_destroy(instruction_reader_create());
}

uint32_t patcher_plan(struct patcher *patcher, struct code_file *file, bool is_program)
{
	struct functions *functions = patcher->sites.functions;
	const struct record_settings *settings = functions->settings;
	struct job job = {
		.patcher = patcher,
		.functions = functions,
		.file = file,
		.module = basename(elf_module_path(file->elf)),
		.is_program = is_program,
		.records_imports = (is_program || settings->nests_library_calls) &&
				   !settings->filter->no_libcall,
	};
	bool may_choose = filter_rules_may_patch(functions->rules, job.module, is_program);

	if (!is_program && !may_choose && !settings->nests_library_calls &&
	    !module_calls_entry_hook(file->elf))
		return 0;
	expect_allocations(elf_module_symbols(file->elf)->count * BYTES_FOR_A_SYMBOL);
	return plan_file(&job, may_choose);
}

void patcher_advise(const struct patcher *patcher, string_vector *sentences)
{
	if (filter_rules_patch_scope(patcher->sites.functions->rules) != PATCH_NOTHING &&
	    !patcher->has_chosen)
		vector_push(sentences,
			    xstrdup("-P patched nothing; it looks in the executable, and "
				    "in a library only with -P FUNC@LIBRARY"));
	if (patcher->sites.plans_without_room)
		vector_push(sentences, xasprintf("there was no room to plan the values of %" PRIu64
						 " functions; name fewer with -A and -R",
						 patcher->sites.plans_without_room));
}
