#include "utils/values/dwarf_call.h"

#ifdef HAVE_LIBDW

#include <string.h>

#include "arch/x86_64/prologue.h"
#include "utils/values/dwarf_parameters.h"
#include "utils/values/dwarf_places.h"
#include "utils/values/dwarf_types.h"

struct description {
	struct dwarf_function function;
	struct dwarf_types types;
	struct location_frame frame;
	struct convention convention;
	parameter_vector parameters;
};

/* Sets the parameter's type, and returns the shape by which it is passed. */
static struct shape set_type(struct description *description, Dwarf_Die *die,
			     struct parameter *parameter)
{
	type_table *table = description->types.table;
	Dwarf_Die type;

	if (!die_type(die, &type)) {
		parameter->type = type_table_add_word(table, "?");
		return (struct shape){.is_unknown = true};
	}
	if (!strcmp(die_name(&type), "float") && dwarf_function_promotes(&description->function)) {
		parameter->type = type_table_add_scalar(table, TYPE_FLOAT, sizeof(double));
		return shape_of_scalar(SCALAR_FLOAT, sizeof(double));
	}
	parameter->type = dwarf_types_add(&description->types, &type);
	parameter->is_compound = die_is_record(&type) ||
				 die_number(&type, DW_AT_encoding, 0) == DW_ATE_complex_float;
	parameter->is_pointer = dwarf_tag(&type) == DW_TAG_pointer_type || die_is_reference(&type);
	return dwarf_function_shape(&description->function, &type);
}

static void add_parameter(struct description *description, struct parameter_entry *entry)
{
	struct parameter parameter = {.name = ""};
	struct shape shape = {.is_nontrivial = true};

	if (entry->kind == PARAMETER_UNLISTED) {
		parameter.type = type_table_add_scalar(description->types.table, TYPE_OPAQUE,
						       sizeof(void *));
	} else {
		parameter.name = entry->kind == PARAMETER_UNSURE ? "" : die_name(&entry->die);
		shape = set_type(description, &entry->die, &parameter);
	}
	parameter.place = convention_place_argument(&description->convention, &shape);
	if (entry->kind == PARAMETER_UNLISTED)
		parameter.place = (struct place){0};
	if (entry->kind == PARAMETER_COMPILED)
		parameter.stated = dwarf_location(&description->frame, &entry->die, shape.size);
	vector_push(&description->parameters, parameter);
}

static void add_arguments(struct call *call, struct description *description)
{
	struct parameter_list list = dwarf_list_parameters(&description->function);

	vector_for_each(entry, &list)
		add_parameter(description, entry);
	dwarf_settle_places(&description->function, &description->parameters);
	vector_for_each(parameter, &description->parameters)
		call_add_argument(call, parameter->name, parameter->type, parameter->place);
	if (list.is_variadic)
		call_add_ellipsis(call);
	vector_deinit(&description->parameters);
	vector_deinit(&list);
}

static void add_result(struct call *call, struct description *description, struct place place)
{
	Dwarf_Die type;

	if (!die_type(&description->function.die, &type))
		return;
	call_set_result(call, dwarf_types_add(&description->types, &type),
			dwarf_function_sets_result(&description->function) ? place
									   : (struct place){0});
}

static bool wants_result(const struct values_request *request)
{
	return request->auto_retval || (request->specs && value_specs_have_retval(request->specs));
}

bool dwarf_call_describe(struct call *call, const struct values_request *request)
{
	struct description description = {
		.types = {.table = &call->types, .dereference = request->dereference},
		.frame = {&description.function.die, request->address,
			  .hook_address = request->hook_address},
	};

	if (!dwarf_function_init(&description.function, request->module, request->address))
		return false;
	description.function.shapes = request->shapes;
	description.frame.padding_end = prologue_start(&description.function.code);

	struct place result =
		dwarf_function_start_call(&description.function, &description.convention);
	add_arguments(call, &description);
	if (wants_result(request))
		add_result(call, &description, result);
	dwarf_types_deinit(&description.types);
	return true;
}

static bool find_enum(Dwarf_Die *scope, const char *name, int depth, Dwarf_Die *found)
{
	die_for_each_child(child, scope) {
		*found = *child;
		if (!strcmp(die_name(child), name) &&
		    (dwarf_tag(child) != DW_TAG_typedef || die_type(child, found)) &&
		    dwarf_tag(found) == DW_TAG_enumeration_type)
			return true;
		if (depth < DIE_MAX_DEPTH && find_enum(child, name, depth + 1, found))
			return true;
	}
	return false;
}

bool dwarf_call_add_enum(type_table *table, const struct values_request *request, const char *name,
			 uint32_t *index)
{
	struct dwarf_types types = {.table = table};
	struct dwarf_function function;
	Dwarf_Die unit;
	Dwarf_Die found;

	if (!dwarf_function_init(&function, request->module, request->address))
		return false;
	/* After link-time optimisation, the types are in the unit of the original. */
	Dwarf_Die origin = die_origin(&function.die);
	if (!dwarf_diecu(&origin, &unit, NULL, NULL) || !find_enum(&unit, name, 0, &found))
		return false;
	*index = dwarf_types_add(&types, &found);
	dwarf_types_deinit(&types);
	return true;
}

#else

bool dwarf_call_describe(struct call *call, const struct values_request *request)
{
	(void)call;
	(void)request;
	return false;
}

bool dwarf_call_add_enum(type_table *table, const struct values_request *request, const char *name,
			 uint32_t *index)
{
	(void)table;
	(void)request;
	(void)name;
	(void)index;
	return false;
}

#endif
