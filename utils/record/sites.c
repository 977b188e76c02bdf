#include "utils/record/sites.h"

#include "arch/x86_64/return_site.h"
#include "libmcount/layout.h"
#include "utils/base/strings.h"
#include "utils/filter/hook_rules.h"
#include "utils/symbols/hook_names.h"

void sites_init(struct sites *sites, const struct arena *arena, struct functions *functions)
{
	*sites = (struct sites){.arena = arena, .functions = functions};
	sites->all = xcalloc(MAX_SITES, sizeof(*sites->all));
	sites->callers = xcalloc(KNOWN_CALLERS, sizeof(*sites->callers));
	/* The fast loop leaves an entry of it, which no hook writes, to be refused. */
	sites->all[SITE_ANY_RETURN] = (struct resolved_site){
		NO_ID, NO_BODY, 0, CALL_RESOLVED | CALL_MAY_START_UP | SITE_LIBRARY};
}

void sites_deinit(struct sites *sites)
{
	free(sites->all);
	free(sites->callers);
	map_deinit(&sites->unhooked_bodies);
	map_deinit(&sites->culled_functions);
}

bool import_returns_twice(const char *name)
{
	static const char *const names[] = {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp",
					    "getcontext"};

	return is_among(name, names);
}

static uint32_t body_at(struct sites *sites, uint64_t location)
{
	uint64_t address;
	struct code_file *file = code_files_find(sites->functions->files, location, &address);
	const struct symbol *function = file ? code_file_function(file, address) : NULL;

	if (!function)
		return UNKNOWN_BODY;

	const symbol_vector *symbols = elf_module_symbols(file->elf);

	if (!file->first_body) {
		file->first_body = sites->body_count + 1;
		sites->body_count += symbols->count;
	}
	return file->first_body + (function - symbols->items);
}

static uint32_t flags_of_return(const struct sites *sites, uint64_t location)
{
	uint64_t address;
	struct code_file *file = code_files_find(sites->functions->files, location, &address);

	if (file && return_sites_have(&file->returns, address, RETURN_AFTER_CALL))
		return 0;

	const uint8_t *before = file ? elf_module_bytes(file->elf, address - BYTES_BEFORE_RETURN,
							BYTES_BEFORE_RETURN)
				     : NULL;
	const uint8_t *after =
		file ? elf_module_bytes(file->elf, address, BYTES_AFTER_RETURN) : NULL;

	if (after && returns_from_signal(after))
		return CALL_SIGNAL;
	return before && !follows_a_call(before + BYTES_BEFORE_RETURN) ? CALL_ROOT : 0;
}

struct resolved_caller sites_resolve_caller(struct sites *sites, uint64_t caller)
{
	struct resolved_caller *known = &sites->callers[caller % KNOWN_CALLERS];

	if (caller & CALLER_FOREIGN)
		return (struct resolved_caller){caller, UNKNOWN_BODY,
						(caller & CALLER_ROOT ? CALL_ROOT : 0) |
							(caller & CALLER_SIGNAL ? CALL_SIGNAL : 0)};
	if (known->caller == caller)
		return *known;

	struct resolved_caller resolved = {caller, body_at(sites, caller - 1),
					   flags_of_return(sites, caller)};

	if (!resolved.flags)
		*known = resolved;
	return resolved;
}

/* A pointer may lead to a hook, or to a helper of the loader's that keeps every register. */
static bool is_program_call(const struct function_facts *facts)
{
	return !is_runtime_hook(facts->names.symbol) &&
	       !(facts->file && facts->names.symbol[0] == '_' &&
		 elf_module_exports(facts->file->elf, "_rtld_global"));
}

/* By the words that libraries of fibers use. */
static bool may_switch_stack(const char *name)
{
	static const char *const parts[] = {"context",  "switch", "swap", "yield", "resume",
					    "transfer", "jmp",    "coro", "fiber"};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (strcasestr(name, parts[i]))
			return true;
	}
	return false;
}

static void resolve_library_call(struct sites *sites, const struct site *site,
				 struct resolved_site *resolved)
{
	enum function_role role = site->flags & SITE_POINTER ? ROLE_POINTED : ROLE_IMPORT;
	struct function_facts facts = functions_describe(sites->functions, site->location, role);

	resolved->body = NO_BODY;
	if (role == ROLE_POINTED && !is_program_call(&facts)) {
		resolved->flags |= CALL_HIDDEN;
		return;
	}
	if (!strcmp(facts.names.symbol, "__cxa_atexit"))
		resolved->flags |= CALL_MAY_START_UP;
	resolved->function = functions_id(sites->functions, site->location, role);
	if (may_switch_stack(facts.names.symbol))
		resolved->flags |= CALL_SWITCHES_STACK;
	if (import_returns_twice(facts.names.symbol))
		resolved->flags |= CALL_RETURNS_TWICE;
}

static void resolve_paired(struct sites *sites, const struct site *site,
			   struct resolved_site *resolved)
{
	uint32_t own_body = body_at(sites, site->function);

	sites->saw_paired_hooks = true;
	resolved->function = functions_id(sites->functions, site->function, ROLE_ADDRESSED);
	if (resolved->body != NO_BODY && resolved->body != own_body)
		resolved->flags |= CALL_INLINED;
}

static void apply_culling(struct sites *sites, uint32_t id)
{
	const uint64_t *has_open_calls =
		map_find(&sites->culled_functions, sites->all[id].function);
	bool *is_culled = sites->arena->session->is_culled[id];

	if (!has_open_calls || sites->all[id].flags & (SITE_PAIRED | CALL_HIDDEN))
		return;
	STORE(is_culled[0], true);
	STORE(is_culled[1], !*has_open_calls);
	map_set(&sites->unhooked_bodies, sites->all[id].body, true);
}

static bool may_sleep(const struct sites *sites, const struct resolved_site *resolved)
{
	return sites->functions->spares_hooks && !(resolved->flags & SITE_PAIRED) &&
	       filter_hook_need(sites->functions->filter, resolved->function) != HOOK_NEED_ALWAYS;
}

static struct resolved_site resolve(struct sites *sites, const struct site *site, uint32_t id)
{
	struct resolved_site resolved = {.flags = (site->flags & SITE_FLAGS) | CALL_RESOLVED};

	if (resolved.flags & SITE_LIBRARY) {
		resolve_library_call(sites, site, &resolved);
	} else {
		resolved.body = body_at(sites, site->location - 1) ?: NO_BODY;
		if (resolved.flags & SITE_PAIRED)
			resolve_paired(sites, site, &resolved);
		else
			resolved.function =
				functions_id(sites->functions, site->location, ROLE_HOOKED);
	}
	if (resolved.flags & CALL_HIDDEN)
		return resolved;
	if (filter_may_switch(sites->functions->filter, resolved.function))
		resolved.flags |= CALL_MAY_SWITCH;
	if (sites->functions->known.items[resolved.function].signature)
		resolved.flags |= CALL_NAMES_SYMBOLS;
	if (may_sleep(sites, &resolved))
		map_set(&sites->unhooked_bodies, resolved.body, true);
	resolved.plain_exit = resolved.flags & UNUSUAL_EXIT ? 0 : id;
	return resolved;
}

struct resolved_site *sites_resolve(struct sites *sites, uint32_t id)
{
	struct resolved_site *resolved = &sites->all[id];

	if (LIKELY(resolved->flags))
		return resolved;

	struct site site = sites->arena->session->sites[id];

	if (!id || id > LOAD(sites->arena->session->last_site))
		return NULL;
	*resolved = resolve(sites, &site, id);
	sites->highest_id = MAX(sites->highest_id, id);
	apply_culling(sites, id);
	return resolved;
}

void sites_cull(struct sites *sites, uint32_t function, bool has_open_calls)
{
	map_set(&sites->culled_functions, function, has_open_calls);
	for (uint32_t id = 1; id <= sites->highest_id; id++) {
		if (sites->all[id].flags && sites->all[id].function == function)
			apply_culling(sites, id);
	}
}
