#include "libmcount/modules.h"

#include "libmcount/edges.h"
#include "libmcount/request.h"
#include "libmcount/rerouting.h"
#include "libmcount/session.h"
#include "utils/base/macros.h"

#define MAX_MODULES 8192

enum module_state {
	MODULE_FREE,
	MODULE_CHANGING,
	MODULE_LOADED,
};

/* Two threads may add one file at once. Both entries then say the same. */
static struct module modules[MAX_MODULES];
static uint32_t modules_used;
/* Tells the hooks at a glance that most pointers are into no module. */
bool file_regions[REGION_COUNT];

static bool is_loaded(const struct module *module)
{
	return LOAD(module->state) == MODULE_LOADED;
}

static bool holds(const struct module *module, uintptr_t address)
{
	return address >= module->start && address < module->end;
}

struct module *known_module_holding(uintptr_t address)
{
	for (uint32_t i = 0; i < LOAD(modules_used); i++) {
		if (is_loaded(&modules[i]) && holds(&modules[i], address))
			return &modules[i];
	}
	return NULL;
}

bool modules_have_code_in(struct span span)
{
	for (uint32_t i = 0; i < LOAD(modules_used); i++) {
		if (is_loaded(&modules[i]) && modules[i].code.start < span.end &&
		    span.start < modules[i].code.end)
			return true;
	}
	return false;
}

static bool is_known_file(const struct loaded_file *file)
{
	for (uint32_t i = 0; i < LOAD(modules_used); i++) {
		if (is_loaded(&modules[i]) && modules[i].file.dynamic == file->dynamic)
			return true;
	}
	return false;
}

static struct module *claim_module(void)
{
	for (uint32_t i = 0; i < MAX_MODULES; i++) {
		if (!REPLACE(modules[i].state, MODULE_FREE, MODULE_CHANGING))
			continue;
		raise_to(&modules_used, i + 1);
		return &modules[i];
	}
	return NULL;
}

static void mark_regions(const struct module *module)
{
	for (uintptr_t region = module->start >> REGION_SHIFT;
	     region <= module->end >> REGION_SHIFT; region++)
		STORE(file_regions[region % REGION_COUNT], true);
}

/* A file that the recorder cannot read gets an entry too, so that it is asked about only once. */
static void add_module(const struct loaded_file *file)
{
	const struct file_plan *plan =
		plan_at(ask_recorder(REQUEST_FILE, file->dynamic, file->name));
	struct module *module = claim_module();

	if (throws_with_nongnu_libunwind())
		STORE(process.throws_with_nongnu, true);
	if (!module)
		return;
	*module = (struct module){.state = MODULE_CHANGING, .file = *file};
	if (plan) {
		module->start = file->bias + plan->start;
		module->end = file->bias + plan->end;
		module->location = plan->location;
		module->code =
			(struct span){file->bias + plan->code_start, file->bias + plan->code_end};
		module->planned = (struct span){file->bias + plan->planned_start,
						file->bias + plan->planned_end};
		module->may_change_code = plan->may_change_code;
		module->has_landing_pads = plan->has_landing_pads;
		mark_regions(module);
	}
	STORE(module->state, MODULE_LOADED);
}

struct module *module_holding(uintptr_t address)
{
	struct module *module = known_module_holding(address);

	if (module)
		return module;

	struct loaded_file file = loaded_file_near(address);

	if (file.dynamic && !is_known_file(&file))
		add_module(&file);
	return known_module_holding(address);
}

static uint64_t location_in(const struct module *module, uintptr_t address)
{
	return module ? module->location + (address - module->start) : NO_LOCATION;
}

uint64_t location_of(uintptr_t address)
{
	return location_in(module_holding(address), address) ?: address | LOCATION_OUTSIDE_FILES;
}

uint64_t known_location_of(uintptr_t address)
{
	return location_in(known_module_holding(address), address);
}

void modules_drop_unloaded(void)
{
	WITHOUT_SIGNALS;

	for (uint32_t i = 0; i < LOAD(modules_used); i++) {
		struct module *module = &modules[i];

		if (!is_loaded(module) || is_still_loaded(&module->file) ||
		    !REPLACE(module->state, MODULE_LOADED, MODULE_CHANGING))
			continue;
		edges_retire(module->start, module->end, site_before_rerouting);
		STORE(module->state, MODULE_FREE);
	}
}

uint32_t modules_symbol_at(uintptr_t address, bool search_all)
{
	uint64_t location = search_all ? location_of(address) : known_location_of(address);

	return location == NO_LOCATION ? NO_SYMBOL : MIN(location, NO_SYMBOL);
}
