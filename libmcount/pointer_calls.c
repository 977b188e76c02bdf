#include "libmcount/pointer_calls.h"

#include "libmcount/patches.h"
#include "libmcount/pauses.h"
#include "libmcount/request.h"
#include "libmcount/session.h"
#include "libmcount/sites.h"

#define KNOWN_POINTERS 4096

/* Each is a site below the address that has it, less the low bits, which the index tells. */
static uint64_t known_pointers[KNOWN_POINTERS];

/* An import has the name that the program knows, also if the loader chose one of many variants. */
static const struct planned_import *import_at(const struct module *caller, uintptr_t target)
{
	const struct planned_import *import = plan_imports(caller->plan);

	for (const struct planned_import *end = import + caller->plan->import_count; import < end;
	     import++) {
		if (import_target(caller, import) == target)
			return import;
	}
	return NULL;
}

static NOT_INLINED uint32_t look_up(const struct module *caller, uintptr_t target)
{
	PAUSE;
	const struct planned_import *import = import_at(caller, target);

	if (import)
		return import->site;

	const struct module *module = module_holding(target);

	/* What a library calls in the executable is no library call. */
	if (!module || module->file.dynamic == loaded_program().dynamic)
		return 0;

	struct site site = {.location = location_in(module, target),
			    .flags = SITE_LIBRARY | SITE_POINTER};
	uint32_t id = site_find(&site);

	if (id)
		return id;
	if (settings.plans_functions)
		site.plan = ask_recorder(REQUEST_POINTER, site.location, 0);

	const struct function_plan *plan = plan_at(site.plan);

	site.flags |= (plan && plan->entry_size ? SITE_ARGUMENTS : 0) |
		      (plan && plan->exit_size ? SITE_RETVAL : 0);
	id = site_add(&site);
	if (!id)
		count_loss(LOST_CALLS);
	return id;
}

uint32_t site_of_pointer(const struct module *caller, uintptr_t target, uint32_t likely_import)
{
	const struct planned_import *imports = plan_imports(caller->plan);

	if (likely_import && import_target(caller, &imports[likely_import - 1]) == target)
		return imports[likely_import - 1].site;

	uint64_t *known = &known_pointers[(target ^ target >> 12) % KNOWN_POINTERS];
	uint64_t key = target >> 3 << ARGUMENT_SITE_BITS;
	uint64_t id = LOAD(*known) ^ key;

	if (id > ARGUMENT_SITE) {
		id = look_up(caller, target);
		STORE(*known, key | id);
	}
	return id;
}

void forget_pointers(void)
{
	for (size_t i = 0; i < KNOWN_POINTERS; i++) {
		if (LOAD(known_pointers[i]))
			STORE(known_pointers[i], 0);
	}
}
