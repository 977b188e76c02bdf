#include "utils/values/explicit.h"

#include "arch/x86_64/convention.h"
#include "utils/values/constants.h"
#include "utils/values/dwarf_call.h"
#include "utils/values/spec_item.h"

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
	uint32_t index;

	if ((request->module && dwarf_call_add_enum(types, request, name, &index)) ||
	    constants_add_type(types, name, strlen(name), &index))
		return index;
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

	for (uint64_t at = 0; at < spec->size && at <= TYPE_MAX_CAPTURED_SIZE; at += WORD_SIZE) {
		uint32_t word =
			type_table_add_scalar(types, TYPE_HEX, MIN(WORD_SIZE, spec->size - at));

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
		return type_table_add_scalar(types, TYPE_STRING, WORD_SIZE);
	case 'S':
		return type_table_add_pointer(types, TYPE_INDIRECT,
					      type_table_add_std_string(types));
	case 'p':
		return type_table_add_scalar(types, TYPE_FUNCTION, WORD_SIZE);
	case 'e':
		return add_enum(types, request, spec->name, spec->size ? spec->size : sizeof(int));
	case 't':
		return add_struct(types, spec);
	case 'f':
		if (size == EXTENDED_SPEC_SIZE)
			return type_table_add_scalar(types, TYPE_EXTENDED, 2 * WORD_SIZE);
		return type_table_add_scalar(types, TYPE_FLOAT, size);
	default:
		return type_table_add_scalar(types, size == WORD_SIZE ? TYPE_GUESS : TYPE_SIGNED,
					     size);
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

/* The item that holds for a floating-point argument, which is the last, or NULL. */
static const struct value_spec *float_item(const struct value_specs *specs, unsigned int number)
{
	const struct value_spec *last = NULL;

	vector_for_each(spec, specs) {
		if (spec->format == 'f' && spec->number == number)
			last = spec;
	}
	return last;
}

/* Registers go to floats and doubles, and the stack to long doubles, so each skips the others. */
static unsigned int index_in_class(const struct value_specs *specs, const struct value_spec *spec)
{
	unsigned int index = spec->number - 1;

	for (unsigned int number = 1; spec->format == 'f' && number < spec->number; number++) {
		const struct value_spec *earlier = float_item(specs, number);

		if (earlier && class_of(earlier) != class_of(spec))
			index--;
	}
	return index;
}

/* Without more to go by, a struct is taken to hold integers. */
static struct place argument_place(const struct value_specs *specs, const struct value_spec *spec,
				   uint64_t size)
{
	enum scalar_class class = class_of(spec);
	struct place place = {0};

	if (spec->format != 't')
		return place_of(convention_nth_argument(class, index_in_class(specs, spec), size));
	if (size > 2 * WORD_SIZE)
		return place_of(convention_stack_word(0, size));
	for (unsigned int word = 0; word * WORD_SIZE < size; word++)
		place_add(&place,
			  convention_nth_argument(class, spec->number - 1 + word, WORD_SIZE));
	return place;
}

static struct place find_place(const struct value_specs *specs, const struct value_spec *spec,
			       uint64_t size)
{
	struct place place = spec->place;

	for (unsigned int i = 0; i < place.count; i++)
		place.parts[i].size = place.parts[i].source == PLACE_STACK ? size : WORD_SIZE;
	if (!place.count)
		place = spec->subject == SPEC_RETVAL ? result_place(spec, size)
						     : argument_place(specs, spec, size);
	/* The stack may end before the word that the user named. */
	if (place.count == 1 && place.parts[0].source == PLACE_STACK) {
		place.parts[0].source = PLACE_STACK_ADDRESS;
		place.parts[0].size = WORD_SIZE;
		place.is_indirect = true;
	}
	return place;
}

/* The index of the value that the item is about, or their count. */
static size_t find_value(const call_value_vector *values, const struct value_spec *spec)
{
	bool is_float = spec->format == 'f';
	size_t index = 0;

	for (; index < values->count && spec->subject != SPEC_RETVAL; index++) {
		const struct call_value *value = &values->items[index];

		if ((is_float ? value->float_number : value->number) == spec->number)
			break;
	}
	return index;
}

/* A later item for the same value replaces an earlier one. */
static struct call_value *find_or_add(call_value_vector *values, const struct value_spec *spec,
				      const struct call_value *declared)
{
	size_t known = find_value(values, spec);
	bool is_float = spec->format == 'f';
	struct call_value value = {
		.number = is_float ? 0 : spec->number,
		.float_number = is_float ? spec->number : 0,
	};

	if (known < values->count)
		return &values->items[known];
	if (spec->subject == SPEC_RETVAL)
		value.name = xstrdup("");
	else if (declared && declared->name[0])
		value.name = xstrdup(declared->name);
	else
		value.name = xasprintf("%sarg%u", is_float ? "fp" : "", spec->number);
	vector_push(values, value);
	return vector_last(values);
}

static bool is_word(const struct type *type)
{
	return type->size <= WORD_SIZE &&
	       (type_kind_is_integer(type->kind) || type_kind_is_pointer(type->kind));
}

/* True if the item says nothing of the type, and the declared one is better than a guess. */
static bool keeps_type(const struct type *declared, const struct value_spec *spec)
{
	if (spec->format == 'f')
		return type_kind_is_float(declared->kind) && !spec->size;
	if (spec->format == 'S')
		return declared->kind == TYPE_COUNTED || declared->kind == TYPE_SHORT_TEXT ||
		       declared->kind == TYPE_INDIRECT;
	return spec->format == 'd' && !spec->size &&
	       (declared->kind == TYPE_UNSIGNED || !is_word(declared));
}

/* Fits the declared place to the item. False if the item is of another class. */
static bool keeps_place(const struct type *declared, const struct value_spec *spec, uint64_t size,
			struct place *place)
{
	if (spec->format == 'f')
		return type_kind_is_float(declared->kind) && size == declared->size;
	if (spec->format == 't')
		return !is_word(declared) && !type_kind_is_float(declared->kind);
	if (type_kind_is_float(declared->kind))
		return false;
	/* The item is about the pointer itself. */
	place->is_indirect = false;
	if (place->count == 1 && place->parts[0].size < WORD_SIZE)
		place->parts[0].size = WORD_SIZE;
	return true;
}

static void add_value(struct call *call, const struct values_request *request,
		      const struct value_spec *spec, const struct call_value *declared)
{
	call_value_vector *values =
		spec->subject == SPEC_RETVAL ? &call->results : &call->arguments;
	struct call_value *value = find_or_add(values, spec, declared);
	struct type type = declared ? call->types.items[declared->type] : (struct type){0};

	if (declared) {
		value->type = declared->type;
		value->place = declared->place;
		if (keeps_type(&type, spec))
			return;
	}
	value->type = add_type(&call->types, request, spec, is_word(&type) ? type.size : WORD_SIZE);

	uint64_t size = call->types.items[value->type].size;
	if (!declared || !keeps_place(&type, spec, size, &value->place))
		value->place = find_place(request->specs, spec, size);
}

void explicit_add_values(struct call *call, const struct values_request *request,
			 const struct call *declared)
{
	vector_for_each(spec, request->specs) {
		const call_value_vector *values =
			spec->subject == SPEC_RETVAL ? &declared->results : &declared->arguments;
		size_t index = spec->place.count ? values->count : find_value(values, spec);

		add_value(call, request, spec,
			  index < values->count ? &values->items[index] : NULL);
	}
}
