/* The files that the loader has mapped into this process, and what the recorder has said of them.
 */
#pragma once

#include "libmcount/code_memory.h"
#include "libmcount/layout.h"
#include "libmcount/loader.h"
#include "libmcount/patch_plan.h"
#include "libmcount/shared.h"

#define NO_SYMBOL UINT32_MAX

struct __attribute__((aligned(1 << MODULE_SHIFT))) module {
	uintptr_t start;
	uint64_t size;     /* 0 until the recorder has been asked about it */
	uint64_t location; /* of `start` */
	struct loaded_file file;
	const struct patch_plan *plan; /* NULL unless it has been patched */
	struct span stubs;
	struct span code; /* the first executable segment, by its own headers */
	uint32_t state;
	uint32_t last_seen; /* for loading.c */
	bool was_asked_about;
	bool is_prepared; /* it has all the patches that it will get */
};

/* The first is no file. Hooks that no stub calls have its number. */
extern INTERNAL struct module modules[MAX_MODULES];

/* The module after this one, or the first after NULL. NULL after the last. */
struct module *next_module(const struct module *module);
#define for_each_module(module) \
	for (struct module *module = next_module(NULL); module; (module) = next_module(module))

/* Adds it if it is new, and is quickest if it comes next after `previous`. NULL if there is no
 * room. */
struct module *module_of_file(const struct loaded_file *file, const struct module *previous);
void module_drop(struct module *module);
/* Returns the recorder's plan for it, or NULL. */
const struct file_plan *module_ask(struct module *module, enum request_kind kind);

static inline bool module_holds(const struct module *module, uintptr_t address)
{
	return address - module->start < module->size;
}

static inline uint64_t location_in(const struct module *module, uintptr_t address)
{
	return module->location + (address - module->start);
}

/* Asks the recorder if it must. NULL for an address in no file. */
struct module *module_holding(uintptr_t address);
/* Does not ask. */
struct module *known_module_holding(uintptr_t address);
/* Nor do these two. */
struct module *module_with_code(uintptr_t address);
struct module *module_with_stub(uintptr_t address);

/* Asks too, and names code outside files by its address. */
uint64_t location_of(uintptr_t address);
uint64_t program_location(void);

/*
 * An id by which the recorder finds the symbol at this address, or NO_SYMBOL. Only with
 * `search_all` are files that hold no traced code looked at too, which is slow for an address that
 * is in none.
 */
uint32_t modules_symbol_at(uintptr_t address, bool search_all);
