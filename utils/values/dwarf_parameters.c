#include "utils/values/dwarf_parameters.h"

#ifdef HAVE_LIBDW

#include <string.h>

#include "utils/symbols/demangle.h"

#define MAX_PARAMETERS 255

static void add_children(struct parameter_list *list, Dwarf_Die *parent)
{
	die_for_each_child(child, parent) {
		int tag = dwarf_tag(child);

		if (tag == DW_TAG_formal_parameter && list->count < MAX_PARAMETERS)
			vector_push(list, ((struct parameter_entry){PARAMETER_COMPILED, *child}));
		else if (tag == DW_TAG_unspecified_parameters)
			list->is_variadic = true;
		else if (tag == DW_TAG_GNU_formal_parameter_pack && dwarf_tag(parent) != tag)
			add_children(list, child);
	}
}

static const struct parameter_entry *find_copy(const struct parameter_list *copies,
					       const Dwarf_Die *original)
{
	vector_for_each(copy, copies) {
		if (die_origin(&copy->die).addr == original->addr)
			return copy;
	}
	return NULL;
}

/* gcc describes all forms of a constructor or destructor at once, and each lacks some of these. */
static bool belongs_to_other_form(Dwarf_Die *parameter)
{
	const char *name = die_name(parameter);

	return !strcmp(name, "__in_chrg") || !strcmp(name, "__vtt_parm");
}

static void replace_list(struct parameter_list *list, struct parameter_list *better,
			 bool is_complete)
{
	struct parameter_list *worse = is_complete ? list : better;

	vector_deinit(worse);
	if (is_complete)
		*list = *better;
}

/* An optimised copy may leave out parameters and reorder them. The original has them all. */
static void restore_from_origin(struct parameter_list *list, Dwarf_Die *origin)
{
	struct parameter_list originals = {.is_variadic = list->is_variadic};
	struct parameter_list restored = {0};
	size_t found = 0;

	add_children(&originals, origin);
	vector_for_each(original, &originals) {
		const struct parameter_entry *copy = find_copy(list, &original->die);

		found += copy != NULL;
		original->kind = PARAMETER_DECLARED;
		if (copy || !belongs_to_other_form(&original->die))
			vector_push(&restored, copy ? *copy : *original);
	}
	restored.is_variadic = originals.is_variadic;
	replace_list(list, &restored, found == list->count);
	vector_deinit(&originals);
}

/* Splits the last list in brackets of a demangled name. The types come out last first. */
static void split_types(const char *name, string_vector *types)
{
	const char *end = strrchr(name, ')');
	int depth = 0;

	for (const char *at = end; at && at > name && depth >= 0;) {
		at--;
		depth += (strchr(")>]}", *at) != NULL) - (strchr("(<[{", *at) != NULL);
		if (depth > 0 || (!depth && *at != ','))
			continue;

		const char *start = at + 1 + strspn(at + 1, " ");
		if (start < end && *start != '.')
			vector_push(types, xstrndup(start, end - start));
		end = at;
	}
}

static bool is_class_name(const char *type)
{
	static const char builtin[] = " bool char char8_t char16_t char32_t wchar_t short int long "
				      "signed unsigned float double __int128 __float128 _Float16 ";
	AUTO_FREE char *word = xasprintf(" %.*s ", (int)strcspn(type, " "), type);

	return !strchr("*&)]", type[strlen(type) - 1]) && !strstr(builtin, word);
}

static bool has_type(struct parameter_entry *entry, const char *type_name)
{
	Dwarf_Die type;

	if (!die_type(&entry->die, &type) ||
	    (!die_is_record(&type) && dwarf_tag(&type) != DW_TAG_enumeration_type))
		return !is_class_name(type_name);

	const char *name = die_name(&type);
	size_t length = strcspn(name, "<");
	for (const char *at = type_name; is_class_name(type_name) && *at; at++) {
		if ((at == type_name || at[-1] == ':') && !strncmp(at, name, length) &&
		    (!length || !at[length] || strchr("<[", at[length])))
			return true;
	}
	return false;
}

static void add_unlisted(struct parameter_list *list, const char *type_name)
{
	for (size_t i = list->count; i--;) {
		struct parameter_entry *earlier = &list->items[i];

		if (earlier->kind == PARAMETER_UNLISTED)
			continue;
		if (!has_type(earlier, type_name))
			break;
		earlier->kind = PARAMETER_UNSURE;
	}
	vector_push(list, ((struct parameter_entry){.kind = PARAMETER_UNLISTED}));
}

/* Without optimisation, clang omits an unused object's entry. The symbol's name still has it. */
static void restore_from_name(struct parameter_list *list, const char *symbol)
{
	AUTO_FREE char *name = demangle(symbol, DEMANGLE_FULL);
	struct parameter_list restored = {.is_variadic = list->is_variadic};
	string_vector types = {0};
	bool is_plausible = true;
	size_t next = 0;

	split_types(name, &types);
	while (next < list->count && die_flag(&list->items[next].die, DW_AT_artificial))
		vector_push(&restored, list->items[next++]);
	for (size_t i = types.count; is_plausible && i--;) {
		if (next < list->count && has_type(&list->items[next], types.items[i]))
			vector_push(&restored, list->items[next++]);
		else if ((is_plausible = is_class_name(types.items[i])))
			add_unlisted(&restored, types.items[i]);
	}
	replace_list(list, &restored, is_plausible && next == list->count);
	string_vector_deinit(&types);
}

struct parameter_list dwarf_list_parameters(struct dwarf_function *function)
{
	Dwarf_Die origin = die_origin(&function->die);
	struct parameter_list list = {0};

	add_children(&list, &function->die);
	if (origin.addr != function->die.addr)
		restore_from_origin(&list, &origin);
	/* With line tables alone, no parameter is listed and no linkage name given. */
	if (function->llvm_version && !function->omits_unused &&
	    (list.count || dwarf_hasattr_integrate(&function->die, DW_AT_linkage_name)))
		restore_from_name(&list, function->symbol);
	return list;
}

#endif
