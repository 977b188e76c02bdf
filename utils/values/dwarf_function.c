#include "utils/values/dwarf_function.h"

#ifdef HAVE_LIBDW

#include <string.h>

#include "arch/x86_64/call_site.h"
#include "utils/base/strings.h"
#include "utils/symbols/dwarf.h"
#include "utils/values/dwarf_shape.h"
#include "utils/values/shape_cache.h"

#define LLVM_WITH_STANDARD_WIDE_INTEGERS 18
/* The search for a caller that uses a result gives up after this many. */
#define MAX_CALL_SITES 64
#define MAX_CALLER_DEPTH 4

/* DWARF 6's numbers, which libdw may not know yet. */
#define LANGUAGE_CXX_17 0x2a
#define LANGUAGE_C_17 0x2c

static unsigned int llvm_version(Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute));
	const char *version = producer ? strstr(producer, "clang version ") : NULL;

	if (version)
		return strtoul(version + strlen("clang version "), NULL, 10);
	/* rustc does not say which. */
	return producer && strstr(producer, "LLVM") ? LLVM_WITH_STANDARD_WIDE_INTEGERS : 0;
}

static bool looks_optimized_parameter(Dwarf_Die *parameter, unsigned int language)
{
	Dwarf_Attribute location;

	if (!dwarf_attr(parameter, DW_AT_location, &location))
		return dwarf_diename(parameter);
	return language == DW_LANG_Rust && dwarf_whatform(&location) != DW_FORM_exprloc;
}

/*
 * LLVM describes calls in optimised code alone. Older versions and rustc do not, but parameters are
 * lost or move about.
 */
static bool looks_optimized(Dwarf_Die *die, unsigned int language)
{
	if (die_flag(die, DW_AT_call_all_calls) || die_flag(die, DW_AT_GNU_all_call_sites) ||
	    die_number(die, DW_AT_calling_convention, DW_CC_normal) == DW_CC_nocall)
		return true;
	die_for_each_child(child, die) {
		if (dwarf_tag(child) == DW_TAG_formal_parameter &&
		    looks_optimized_parameter(child, language))
			return true;
	}
	return false;
}

static struct code code_of(struct elf_module *module, const struct symbol *symbol)
{
	const uint8_t *bytes = elf_module_bytes(module, symbol->address, symbol->size);

	return (struct code){bytes, bytes ? symbol->size : 0, symbol->address};
}

bool dwarf_function_init(struct dwarf_function *function, struct elf_module *module,
			 uint64_t address)
{
	const struct symbol *symbol = symbol_holding(elf_module_symbols(module), address);
	const char *name = symbol && symbol->name ? symbol->name : "";
	Dwarf_Die unit;

	*function =
		(struct dwarf_function){.module = module, .symbol = name, .code.address = address};
	if (symbol && symbol->address == address)
		function->code = code_of(module, symbol);
	/* A C++ thunk's entry leaves out its result. */
	if (starts_with(name, "_ZT") || !elf_module_function_die(module, address, &function->die) ||
	    !dwarf_diecu(&function->die, &unit, NULL, NULL))
		return false;
	function->language = die_number(&unit, DW_AT_language, DW_LANG_C);
	function->llvm_version = llvm_version(&unit);
	function->convention = die_number(&function->die, DW_AT_calling_convention, DW_CC_normal);

	/* gcc renames what it changes. LLVM may change any function whose callers it sees. */
	bool is_reduced = strstr(name, ".isra") || strstr(name, ".part");
	function->is_clone = is_reduced || strstr(name, ".constprop");
	function->omits_unused =
		function->llvm_version && looks_optimized(&function->die, function->language);
	bool is_private = function->omits_unused && (!symbol || symbol->is_local);
	function->may_lack_arguments = function->is_clone || is_private;
	function->may_lack_result = is_reduced || is_private;
	return true;
}

static bool is_c(unsigned int language)
{
	return language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
	       language == DW_LANG_C11 || language == LANGUAGE_C_17 || language == DW_LANG_ObjC;
}

static bool is_cxx(unsigned int language)
{
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
	       language == DW_LANG_ObjC_plus_plus ||
	       (language >= LANGUAGE_CXX_17 && language < LANGUAGE_C_17);
}

static bool follows_convention(const struct dwarf_function *function)
{
	uint64_t stated = function->convention;

	return (stated == DW_CC_normal || stated == DW_CC_nocall) &&
	       (is_c(function->language) || is_cxx(function->language) ||
		function->language == DW_LANG_Rust);
}

struct shape dwarf_function_shape(struct dwarf_function *function, Dwarf_Die *type)
{
	if (!follows_convention(function))
		return (struct shape){.size = die_type_size(type), .is_unknown = true};
	if (function->language == DW_LANG_Rust)
		return dwarf_rust_shape(type);

	const struct shape *known = shape_cache_find(function->shapes, type->addr);

	return known ? *known : shape_cache_add(function->shapes, type->addr, dwarf_shape(type));
}

struct place dwarf_function_start_call(struct dwarf_function *function,
				       struct convention *convention)
{
	struct place result = {0};
	Dwarf_Die type;

	*convention = (struct convention){
		.splits_wide_integers = function->llvm_version &&
					function->llvm_version < LLVM_WITH_STANDARD_WIDE_INTEGERS,
	};
	if (die_type(&function->die, &type)) {
		struct shape shape = dwarf_function_shape(function, &type);

		result = convention_place_result(convention, &shape);
	}
	/* What a Rust closure has captured comes first, and is not among its parameters. */
	convention->is_lost |=
		function->language == DW_LANG_Rust && die_name(&function->die)[0] == '{';
	return result;
}

bool dwarf_function_promotes(struct dwarf_function *function)
{
	return is_c(function->language) && !die_flag(&function->die, DW_AT_prototyped);
}

static register_set result_registers(struct dwarf_function *function)
{
	struct convention convention;
	struct place place = dwarf_function_start_call(function, &convention);

	return registers_of_place(&place);
}

static register_set registers_set(struct dwarf_function *function, unsigned int depth,
				  unsigned int *budget);

/* Adds the registers that the caller takes for a result. False if there is no call here. */
static bool add_use(struct dwarf_function *callee, uint64_t site, unsigned int depth,
		    unsigned int *budget, register_set *used)
{
	const symbol_vector *symbols = elf_module_symbols(callee->module);
	const struct symbol *part = symbol_holding(symbols, site);
	struct code code = code_of(callee->module, part);
	uint64_t caller_address = symbols->items[part->owner].address;
	struct dwarf_function caller;
	struct register_use use;

	if (!code.bytes || !call_site_result_use(&code, site, &use))
		return false;
	*used |= use.read;
	if ((use.returned & result_registers(callee) & ~*used) && depth < MAX_CALLER_DEPTH &&
	    caller_address != callee->code.address &&
	    dwarf_function_init(&caller, callee->module, caller_address))
		*used |= use.returned & registers_set(&caller, depth + 1, budget);
	return true;
}

/* DWARF does not tell that a result was dropped. But it was not if some caller uses it. */
static register_set registers_set(struct dwarf_function *function, unsigned int depth,
				  unsigned int *budget)
{
	register_set wanted = result_registers(function);
	register_set used = 0;
	bool is_called = function->is_clone;

	if (!function->may_lack_result || !wanted)
		return wanted;

	const address_vector *sites = elf_module_callers(function->module, function->code.address);
	for (size_t i = 0; sites && i < sites->count && (wanted & ~used); i++) {
		if (!*budget)
			return wanted & used;
		--*budget;
		is_called |= add_use(function, sites->items[i], depth, budget, &used);
	}
	/* What is only called through a pointer cannot have been changed. */
	return is_called ? wanted & used : wanted;
}

bool dwarf_function_sets_result(struct dwarf_function *function)
{
	unsigned int budget = MAX_CALL_SITES;

	return !function->may_lack_result ||
	       registers_set(function, 0, &budget) == result_registers(function);
}

#endif
