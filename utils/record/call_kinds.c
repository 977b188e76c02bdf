#include "utils/record/call_kinds.h"

#include "utils/base/strings.h"
#include "utils/record/fates.h"
#include "utils/record/planner.h"

void call_kinds_init(struct call_kinds *kinds, const struct arena *arena,
		     struct functions *functions)
{
	*kinds = (struct call_kinds){.arena = arena, .functions = functions};
	kinds->all = xcalloc(MAX_DEFINITIONS, sizeof(*kinds->all));
}

void call_kinds_deinit(struct call_kinds *kinds)
{
	free(kinds->all);
	map_deinit(&kinds->bodies);
	map_deinit(&kinds->body_fates);
	map_deinit(&kinds->culled_functions);
}

static const struct symbol *function_at(const struct call_kinds *kinds, uint64_t location)
{
	uint64_t address;
	struct code_file *file = code_files_find(kinds->functions->files, location, &address);

	return file ? code_file_function(file, address) : NULL;
}

static uint32_t body_of(struct call_kinds *kinds, const struct symbol *function)
{
	if (!function)
		return UNKNOWN_BODY;

	const uint64_t *known = map_find(&kinds->bodies, (uintptr_t)function);

	if (known)
		return *known;
	map_set(&kinds->bodies, (uintptr_t)function, kinds->bodies.count + 1);
	return kinds->bodies.count;
}

/* gprof's start-up code registers its handler, and every file's own code finishes with this. */
static bool is_start_up_call(const char *name, const struct symbol *caller)
{
	static const char *const callers[] = {"_init", "__gmon_start__", "__do_global_dtors_aux"};

	if (strcmp(name, "__cxa_atexit") != 0 && strcmp(name, "__cxa_finalize") != 0)
		return false;
	return caller && caller->name && is_among(caller->name, callers);
}

static void resolve_import(struct call_kinds *kinds, const struct definition *definition,
			   struct call_kind *kind)
{
	uint64_t address;
	struct code_file *file =
		code_files_find(kinds->functions->files, definition->site, &address);
	const struct import *import = file ? code_file_import(file, address) : NULL;

	if (import && is_start_up_call(import->name, function_at(kinds, definition->caller - 1))) {
		kind->flags |= KIND_HIDDEN;
		return;
	}
	kind->function = functions_id(kinds->functions, definition->site, ROLE_IMPORT);
	if (import && import_returns_twice(import->name))
		kind->flags |= KIND_RETURNS_TWICE;
}

static void resolve_paired(struct call_kinds *kinds, const struct definition *definition,
			   struct call_kind *kind)
{
	uint32_t own_body = body_of(kinds, function_at(kinds, definition->function));

	kinds->saw_paired_hooks = true;
	kind->function = functions_id(kinds->functions, definition->function, ROLE_ADDRESSED);
	if (kind->body != NO_BODY && kind->body != own_body)
		kind->flags = (kind->flags | KIND_INLINED) & ~(CALL_ROOT | CALL_SIGNAL);
	/* Its return address is the thunk of a call that is still open, not its real caller. */
	if (kind->flags & CALL_TAIL)
		kind->caller = UNKNOWN_BODY;
}

static struct call_kind resolve(struct call_kinds *kinds, const struct definition *definition,
				uint32_t id)
{
	struct call_kind kind = {
		.flags = (definition->flags & (KIND_RESOLVED - 1)) | KIND_RESOLVED,
		.body = body_of(kinds, function_at(kinds, definition->site - 1)) ?: NO_BODY,
		.caller = body_of(kinds, function_at(kinds, definition->caller - 1)),
		.return_location = definition->caller,
	};

	if (kind.flags & CALL_LIBRARY)
		resolve_import(kinds, definition, &kind);
	else if (kind.flags & CALL_PAIRED)
		resolve_paired(kinds, definition, &kind);
	else
		kind.function = functions_id(kinds->functions, definition->site, ROLE_HOOKED);
	if (!(kind.flags & KIND_HIDDEN) &&
	    filter_may_switch(kinds->functions->filter, kind.function))
		kind.flags |= KIND_MAY_SWITCH;
	if (!(kind.flags & KIND_HIDDEN) && kinds->functions->known.items[kind.function].signature)
		kind.flags |= KIND_NAMES_SYMBOLS;
	kind.plain_caller = kind.flags & UNUSUAL_ENTRY ? UNKNOWN_BODY : kind.caller;
	kind.plain_exit = kind.flags & UNUSUAL_EXIT ? 0 : id;
	return kind;
}

struct call_kind *call_kinds_resolve(struct call_kinds *kinds, uint32_t id)
{
	struct call_kind *kind = &kinds->all[id];

	if (LIKELY(kind->flags))
		return kind;

	struct definition definition = kinds->arena->session->definitions[id];

	if (!id || id > LOAD(kinds->arena->session->last_definition) ||
	    definition.flags & CALL_SITE_ONLY)
		return NULL;
	*kind = resolve(kinds, &definition, id);
	fates_decide(kinds, id);
	return kind;
}
