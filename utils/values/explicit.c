#include "utils/values/explicit.h"

#include "arch/x86_64/convention.h"
#include "utils/values/spec_item.h"

#define WORD sizeof(uint64_t)
#define EXTENDED_SPEC_SIZE 10

static enum scalar_class class_of(const struct value_spec *spec)
{
	if (spec->format != 'f')
		return SCALAR_INTEGER;
	return spec->size == EXTENDED_SPEC_SIZE ? SCALAR_EXTENDED : SCALAR_FLOAT;
}

static uint32_t add_enum(type_table *types, const struct values_request *request, const char *name,
			 uint64_t size)
{
	(void)request;
	(void)name;
	return type_table_add_scalar(types, TYPE_SIGNED, size);
}

/* Nothing is known of its fields, so it is shown as words. */
static uint32_t add_struct(type_table *types, const struct value_spec *spec)
{
	struct type type = {
		.kind = TYPE_STRUCT,
		.size = spec->size,
		.name = xstrdup(spec->name ? spec->name : ""),
	};

	for (uint64_t at = 0; at < spec->size && at <= TYPE_MAX_CAPTURED_SIZE; at += WORD) {
		uint32_t word = type_table_add_scalar(types, TYPE_HEX, MIN(WORD, spec->size - at));

		type_add_field(&type, "", word, 8 * at, 0);
	}
	return type_table_add(types, type);
}

static uint32_t add_type(type_table *types, const struct values_request *request,
			 const struct value_spec *spec, uint64_t default_size)
{
	uint64_t size = spec->size ? spec->size : default_size;

	switch (spec->format) {
	case 'i':
		return type_table_add_scalar(types, TYPE_SIGNED, size);
	case 'u':
		return type_table_add_scalar(types, TYPE_UNSIGNED, size);
	case 'x':
		return type_table_add_scalar(types, TYPE_HEX, size);
	case 'o':
		return type_table_add_scalar(types, TYPE_OCTAL, size);
	case 'c':
		return type_table_add_scalar(types, TYPE_CHAR, spec->size ? spec->size : 1);
	case 's':
		return type_table_add_scalar(types, TYPE_STRING, WORD);
	case 'S':
		return type_table_add_pointer(types, TYPE_INDIRECT,
					      type_table_add_std_string(types));
	case 'p':
		return type_table_add_scalar(types, TYPE_ADDRESS, WORD);
	case 'e':
		return add_enum(types, request, spec->name, spec->size ? spec->size : sizeof(int));
	case 't':
		return add_struct(types, spec);
	case 'f':
		if (size == EXTENDED_SPEC_SIZE)
			return type_table_add_scalar(types, TYPE_EXTENDED, 2 * WORD);
		return type_table_add_scalar(types, TYPE_FLOAT, size);
	default:
		return type_table_add_scalar(types, size == WORD ? TYPE_GUESS : TYPE_SIGNED, size);
	}
}

static struct place result_place(const struct value_spec *spec, uint64_t size)
{
	struct shape shape = {.size = size};

	if (spec->format != 't')
		shape = shape_of_scalar(class_of(spec), size);
	else if (size)
		shape_add_bits(&shape, 0, 8 * size);
	return convention_place_result(&(struct convention){0}, &shape);
}

/* Without more to go by, a struct is taken to hold integers. */
static struct place argument_place(const struct value_spec *spec, uint64_t size)
{
	enum scalar_class class = class_of(spec);
	struct place place = {0};

	if (spec->format != 't')
		return place_of(convention_nth_argument(class, spec->number - 1, size));
	if (size > 2 * WORD)
		return place_of(convention_stack_word(0, size));
	for (unsigned int word = 0; word * WORD < size; word++)
		place_add(&place, convention_nth_argument(class, spec->number - 1 + word, WORD));
	return place;
}

static struct place find_place(const struct value_spec *spec, uint64_t size)
{
	struct place place = spec->place;

	for (unsigned int i = 0; i < place.count; i++)
		place.parts[i].size = place.parts[i].source == PLACE_STACK ? size : WORD;
	if (!place.count)
		place = spec->subject == SPEC_RETVAL ? result_place(spec, size)
						     : argument_place(spec, size);
	/* The stack may end before the word that the user named. */
	if (place.count == 1 && place.parts[0].source == PLACE_STACK) {
		place.parts[0].source = PLACE_STACK_ADDRESS;
		place.parts[0].size = WORD;
		place.is_indirect = true;
	}
	return place;
}

static struct call_value *find_or_add(call_value_vector *values, const struct value_spec *spec)
{
	bool is_float = spec->format == 'f';
	struct call_value wanted = {
		.number = is_float ? 0 : spec->number,
		.float_number = is_float ? spec->number : 0,
	};

	vector_for_each(value, values) {
		if (value->number == wanted.number && value->float_number == wanted.float_number)
			return value;
	}
	if (spec->subject == SPEC_RETVAL)
		wanted.name = xstrdup("");
	else
		wanted.name = xasprintf("%sarg%u", is_float ? "fp" : "", spec->number);
	vector_push(values, wanted);
	return vector_last(values);
}

/* True if the declared value is a scalar of the item's class, whose place and size can be kept. */
static bool can_reformat(const struct type *declared, const struct call_value *value,
			 const struct value_spec *spec)
{
	if (spec->place.count || spec->format == 't' || value->place.is_indirect)
		return false;
	if (spec->format == 'f')
		return declared->kind == TYPE_FLOAT &&
		       (!spec->size || spec->size == declared->size);
	return declared->size <= WORD &&
	       (type_kind_is_integer(declared->kind) || type_kind_is_pointer(declared->kind));
}

static void apply_spec(struct call *call, const struct values_request *request,
		       const struct value_spec *spec, const struct call *declared)
{
	bool is_result = spec->subject == SPEC_RETVAL;
	call_value_vector *values = is_result ? &call->results : &call->arguments;
	struct call_value *value = find_or_add(values, spec);
	size_t index = value - values->items;
	const call_value_vector *originals = is_result ? &declared->results : &declared->arguments;
	const struct call_value *original =
		index < originals->count ? &originals->items[index] : NULL;

	value->needs = 0;
	if (original && can_reformat(&call->types.items[original->type], original, spec)) {
		uint64_t size = call->types.items[original->type].size;

		value->type = add_type(&call->types, request, spec, size);
		value->place = original->place;
		if (value->place.count == 1 && value->place.parts[0].size == size)
			value->place.parts[0].size = WORD;
		return;
	}
	value->type = add_type(&call->types, request, spec, WORD);
	value->place = find_place(spec, call->types.items[value->type].size);
}

void explicit_apply(struct call *call, const struct values_request *request)
{
	struct call declared = {0}; /* borrows the names */

	vector_for_each(value, &call->arguments)
		vector_push(&declared.arguments, *value);
	vector_for_each(value, &call->results)
		vector_push(&declared.results, *value);
	vector_for_each(spec, request->specs)
		apply_spec(call, request, spec, &declared);
	vector_deinit(&declared.arguments);
	vector_deinit(&declared.results);
}
