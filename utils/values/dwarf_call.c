#include "utils/values/dwarf_call.h"

#ifdef HAVE_LIBDW

#include <string.h>

#include "utils/values/dwarf_function.h"
#include "utils/values/dwarf_location.h"
#include "utils/values/dwarf_types.h"

#define MAX_PARAMETERS 255

typedef VECTOR(Dwarf_Die) die_vector;

struct parameter {
	const char *name;
	uint32_t type;
	bool is_aggregate;
	struct place standard;    /* where the calling convention puts it */
	struct location location; /* where DWARF says it is */
};

struct description {
	struct dwarf_function function;
	struct dwarf_types types;
	struct location_frame frame;
	struct convention convention;
	VECTOR(struct parameter) parameters;
	bool is_variadic;
};

static void list_parameters(Dwarf_Die *parent, die_vector *list, bool *is_variadic)
{
	die_for_each_child(child, parent)
	{
		int tag = dwarf_tag(child);

		if (tag == DW_TAG_formal_parameter && list->count < MAX_PARAMETERS)
			vector_push(list, *child);
		else if (tag == DW_TAG_unspecified_parameters)
			*is_variadic = true;
		else if (tag == DW_TAG_GNU_formal_parameter_pack && dwarf_tag(parent) != tag)
			list_parameters(child, list, is_variadic);
	}
}

static void add_parameter(struct description *description, Dwarf_Die *die, bool is_concrete)
{
	struct parameter parameter = {.name = die_name(die)};
	struct shape shape = {.is_unknown = true};
	type_table *table = description->types.table;
	Dwarf_Die type;

	if (!die_type(die, &type)) {
		parameter.type = type_table_add_word(table, "?");
	} else if (!strcmp(die_name(&type), "float") &&
		   dwarf_function_promotes(&description->function)) {
		parameter.type = type_table_add_scalar(table, TYPE_FLOAT, sizeof(double));
		shape = shape_of_scalar(SCALAR_FLOAT, sizeof(double));
	} else {
		parameter.type = dwarf_types_add(&description->types, &type);
		parameter.is_aggregate = die_is_record(&type);
		shape = dwarf_function_shape(&description->function, &type);
	}
	parameter.standard = convention_place_argument(&description->convention, &shape);
	if (is_concrete)
		parameter.location = dwarf_location(&description->frame, die, shape.size);
	vector_push(&description->parameters, parameter);
}

static Dwarf_Die *find_instance(const die_vector *concrete, const Dwarf_Die *abstract)
{
	vector_for_each(die, concrete) {
		if (die_origin(die).addr == abstract->addr)
			return die;
	}
	return NULL;
}

static bool covers(const die_vector *abstract, const die_vector *concrete)
{
	size_t found = 0;

	vector_for_each(die, abstract)
		found += find_instance(concrete, die) != NULL;
	return found == concrete->count;
}

/* gcc describes all forms of a constructor or destructor at once, and each lacks some of these. */
static bool belongs_to_other_form(Dwarf_Die *parameter)
{
	return !strcmp(die_name(parameter), "__in_chrg") ||
	       !strcmp(die_name(parameter), "__vtt_parm");
}

/* An optimised copy may leave out parameters and reorder them. The original has them all. */
static void add_parameters(struct description *description)
{
	Dwarf_Die origin = die_origin(&description->function.die);
	die_vector concrete = {0};
	die_vector abstract = {0};

	list_parameters(&description->function.die, &concrete, &description->is_variadic);
	list_parameters(&origin, &abstract, &description->is_variadic);
	if (covers(&abstract, &concrete)) {
		vector_for_each(die, &abstract) {
			Dwarf_Die *instance = find_instance(&concrete, die);

			if (instance || !belongs_to_other_form(die))
				add_parameter(description, instance ? instance : die, instance);
		}
	} else {
		vector_for_each(die, &concrete)
			add_parameter(description, die, true);
	}
	vector_deinit(&concrete);
	vector_deinit(&abstract);
}

/* The part that holds a byte of the value, moved on to start there. */
static struct place_part part_at(const struct place *place, uint64_t offset)
{
	for (unsigned int i = 0; i < place->count; i++) {
		struct place_part part = place->parts[i];

		if (offset < part.size) {
			part.offset += (int64_t)offset;
			return part;
		}
		offset -= part.size;
	}
	return (struct place_part){0};
}

/* True if DWARF has some of the parameter in another place than the convention has. */
static bool contradicts_convention(const struct parameter *parameter)
{
	const struct place *stated = &parameter->location.place;
	uint64_t offset = 0;

	for (unsigned int i = 0; i < stated->count; offset += stated->parts[i++].size) {
		const struct place_part *part = &stated->parts[i];
		struct place_part standard = part_at(&parameter->standard, offset);

		if (place_part_is_passed(part) && standard.source != PLACE_MISSING &&
		    (part->source != standard.source || part->number != standard.number ||
		     part->offset != standard.offset))
			return true;
	}
	return false;
}

/* True if DWARF says that every byte that the convention passes was passed. */
static bool is_wholly_passed(const struct parameter *parameter)
{
	const struct place *standard = &parameter->standard;
	uint64_t offset = 0;

	for (unsigned int i = 0; i < standard->count; offset += standard->parts[i++].size) {
		struct place_part first = part_at(&parameter->location.place, offset);

		if (standard->parts[i].source != PLACE_MISSING && !place_part_is_passed(&first))
			return false;
	}
	return true;
}

/* True if the optimiser has left the parameter as the convention has it, as far as one can see. */
static bool looks_intact(const struct dwarf_function *function, const struct parameter *parameter)
{
	if (contradicts_convention(parameter))
		return false;
	if (parameter->location.kind != LOCATION_LATER)
		return is_wholly_passed(parameter);
	/* A struct may have been passed as the few fields that are used, and put together again. */
	return !parameter->is_aggregate || !function->may_lack_arguments;
}

/* How many parameters, from the first on, can be placed by the convention. */
static size_t count_standard(const struct description *description, bool has_hidden_pointer)
{
	const struct dwarf_function *function = &description->function;
	size_t count = function->is_clone && has_hidden_pointer ? 0 : description->parameters.count;
	bool has_doubt = !count;

	for (size_t i = 0; i < description->parameters.count; i++) {
		const struct parameter *parameter = &description->parameters.items[i];

		/* With no earlier change to explain it, the whole convention is another one. */
		if (!has_doubt && contradicts_convention(parameter))
			return 0;
		if (!has_doubt && function->may_lack_arguments &&
		    !looks_intact(function, parameter)) {
			has_doubt = true;
			count = i;
		}
	}
	return count;
}

static struct place choose_place(const struct dwarf_function *function,
				 const struct parameter *parameter, bool is_standard)
{
	struct place stated = parameter->location.place;

	if (is_standard && parameter->standard.count &&
	    (!function->omits_unused || looks_intact(function, parameter)))
		return parameter->standard;
	/* If callers can be anywhere, a constant is what the function itself assigns. */
	for (unsigned int i = 0; !function->may_lack_arguments && i < stated.count; i++) {
		if (!place_part_is_passed(&stated.parts[i]))
			stated.parts[i].source = PLACE_MISSING;
	}
	return stated;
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

void dwarf_call_describe(struct call *call, const struct values_request *request)
{
	struct description description = {
		.types = {.table = &call->types, .dereference = request->dereference},
		.frame = {&description.function.die, request->address, request->hook_address},
	};

	if (!dwarf_function_init(&description.function, request->module, request->address))
		return;

	struct place result =
		dwarf_function_start_call(&description.function, &description.convention);
	add_parameters(&description);
	size_t standard_count = count_standard(&description, result.is_indirect);
	for (size_t i = 0; i < description.parameters.count; i++) {
		const struct parameter *parameter = &description.parameters.items[i];

		call_add_argument(
			call, parameter->name, parameter->type,
			choose_place(&description.function, parameter, i < standard_count));
	}
	if (description.is_variadic)
		call_add_ellipsis(call);
	if (wants_result(request))
		add_result(call, &description, result);
	vector_deinit(&description.parameters);
	dwarf_types_deinit(&description.types);
}

static bool find_enum(Dwarf_Die *scope, const char *name, int depth, Dwarf_Die *found)
{
	die_for_each_child(child, scope)
	{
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

void dwarf_call_describe(struct call *call, const struct values_request *request)
{
	(void)call;
	(void)request;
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
