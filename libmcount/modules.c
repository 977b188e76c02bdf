#include "libmcount/modules.h"

#include <assert.h>
#include <link.h>

#include "libmcount/pauses.h"
#include "libmcount/peek.h"
#include "libmcount/request.h"
#include "libmcount/session.h"
#include "libmcount/strings.h"

static_assert(offsetof(struct module, start) == MODULE_START &&
		      offsetof(struct module, size) == MODULE_SIZE &&
		      offsetof(struct module, location) == MODULE_LOCATION &&
		      sizeof(struct module) == 1 << MODULE_SHIFT,
	      "layout.h describes struct module");

enum module_state {
	MODULE_FREE,
	MODULE_CHANGING,
	MODULE_LOADED,
};

/* Two threads may add one file at once. Both entries then say the same. */
struct module modules[MAX_MODULES];
static uint32_t modules_used;
/* Tells the hooks at a glance that most pointers are into no module. */
bool file_regions[REGION_COUNT];

struct module *next_module(const struct module *module)
{
	for (size_t i = module ? module - modules + 1 : 1; i < LOAD(modules_used); i++) {
		if (LOAD(modules[i].state) == MODULE_LOADED)
			return &modules[i];
	}
	return NULL;
}

struct module *known_module_holding(uintptr_t address)
{
	for_each_module(module)
	{
		if (module_holds(module, address))
			return module;
	}
	return NULL;
}

struct module *module_with_code(uintptr_t address)
{
	for_each_module(module)
	{
		if (span_holds(module->code, address))
			return module;
	}
	return NULL;
}

struct module *module_with_stub(uintptr_t address)
{
	for_each_module(module)
	{
		if (span_holds(module->stubs, address))
			return module;
	}
	return NULL;
}

/* A library's header lies at its load bias. That of a program without one is not needed. */
static struct span code_of(const struct loaded_file *file)
{
	const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)file->bias;

	if (!is_readable(file->bias, sizeof(*header)) ||
	    !same_bytes(header->e_ident, ELFMAG, SELFMAG) ||
	    header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > PAGE_BYTES)
		return (struct span){0};

	const ElfW(Phdr) *segment = (const ElfW(Phdr) *)(file->bias + header->e_phoff);

	for (const ElfW(Phdr) *end = segment + header->e_phnum; segment < end; segment++) {
		uintptr_t start = file->bias + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    segment->p_flags & PF_R)
			return (struct span){start, start + segment->p_memsz};
	}
	return (struct span){0};
}

static struct module *add_module(const struct loaded_file *file)
{
	for (uint32_t i = 1; i < MAX_MODULES; i++) {
		struct module *module = &modules[i];

		if (LOAD(module->state) != MODULE_FREE ||
		    !REPLACE(module->state, MODULE_FREE, MODULE_CHANGING))
			continue;
		*module = (struct module){
			.state = MODULE_CHANGING, .file = *file, .code = code_of(file)};
		raise_to(&modules_used, i + 1);
		STORE(module->state, MODULE_LOADED);
		return module;
	}
	return NULL;
}

static bool is_of_file(const struct module *module, const struct loaded_file *file)
{
	return module->file.dynamic == file->dynamic && module->file.name == file->name;
}

struct module *module_of_file(const struct loaded_file *file, const struct module *previous)
{
	struct module *next = next_module(previous);

	if (next && is_of_file(next, file))
		return next;
	for_each_module(module)
	{
		if (is_of_file(module, file))
			return module;
	}
	return add_module(file);
}

void module_drop(struct module *module)
{
	STORE(module->size, 0);
	STORE(module->state, MODULE_FREE);
}

const struct file_plan *module_ask(struct module *module, enum request_kind kind)
{
	const struct file_plan *plan =
		plan_at(ask_recorder(kind, module->file.dynamic, module->file.name));

	if (plan) {
		module->start = module->file.bias + plan->start;
		module->location = plan->location;
		STORE(module->size, plan->end - plan->start);
		for (uintptr_t region = module->start >> REGION_SHIFT;
		     region <= (module->start + module->size) >> REGION_SHIFT; region++)
			STORE(file_regions[region % REGION_COUNT], true);
	}
	STORE(module->was_asked_about, true);
	return plan;
}

struct module *module_holding(uintptr_t address)
{
	struct module *module = known_module_holding(address);

	if (module)
		return module;
	module = module_with_code(address);
	if (!module) {
		struct loaded_file file = loaded_file_near(address);

		module = file.dynamic ? module_of_file(&file, NULL) : NULL;
	}
	/* A pause makes the record that is being written start again, so it comes only once. */
	if (module && !LOAD(module->was_asked_about)) {
		PAUSE;
		module_ask(module, REQUEST_FILE);
	}
	return known_module_holding(address);
}

uint64_t location_of(uintptr_t address)
{
	const struct module *module = module_holding(address);

	return module ? location_in(module, address) : address | LOCATION_OUTSIDE_FILES;
}

uint64_t program_location(void)
{
	const struct loaded_file program = loaded_program();
	struct module *module = module_of_file(&program, NULL);

	if (module && !LOAD(module->was_asked_about))
		module_ask(module, REQUEST_FILE);
	return module ? module->location : NO_LOCATION;
}

uint32_t modules_symbol_at(uintptr_t address, bool search_all)
{
	const struct module *module =
		search_all ? module_holding(address) : known_module_holding(address);

	return module ? MIN(location_in(module, address), NO_SYMBOL) : NO_SYMBOL;
}
