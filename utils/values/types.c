#include "utils/values/types.h"

#include "arch/place.h"

void type_table_deinit(type_table *types)
{
	vector_for_each(type, types) {
		vector_for_each(field, &type->fields)
			free(field->name);
		vector_for_each(constant, &type->constants)
			free(constant->name);
		vector_deinit(&type->fields);
		vector_deinit(&type->constants);
		free(type->name);
	}
	vector_deinit(types);
}

uint32_t type_table_add(type_table *types, struct type type)
{
	if (!type.name)
		type.name = xstrdup("");
	vector_push(types, type);
	return types->count - 1;
}

uint32_t type_table_add_scalar(type_table *types, enum type_kind kind, uint64_t size)
{
	for (size_t i = 0; i < types->count; i++) {
		const struct type *type = &types->items[i];

		if (type->kind == kind && type->size == size && !type->name[0])
			return i;
	}
	return type_table_add(types, (struct type){.kind = kind, .size = size});
}

uint32_t type_table_add_pointer(type_table *types, enum type_kind kind, uint32_t target)
{
	return type_table_add(types,
			      (struct type){.kind = kind, .size = WORD_SIZE, .target = target});
}

uint32_t type_table_add_text(type_table *types, enum type_kind kind, const char *suffix,
			     uint64_t address_offset, uint64_t length_offset)
{
	struct type text = {.kind = kind, .size = 2 * WORD_SIZE, .name = xstrdup(suffix)};
	uint32_t word = type_table_add_scalar(types, TYPE_UNSIGNED, WORD_SIZE);

	type_add_field(&text, "", word, 8 * address_offset, 0);
	type_add_field(&text, "", word, 8 * length_offset, 0);
	return type_table_add(types, text);
}

uint32_t type_table_add_std_string(type_table *types)
{
	uint32_t string = type_table_add_text(types, TYPE_COUNTED, "s", 0, WORD_SIZE);

	/* Short text is kept in two more words, so one read gets it too. */
	types->items[string].size = 4 * WORD_SIZE;
	return string;
}

uint32_t type_table_add_libcxx_string(type_table *types)
{
	uint32_t long_form =
		type_table_add_text(types, TYPE_COUNTED, "s", 2 * WORD_SIZE, WORD_SIZE);

	return type_table_add(
		types,
		(struct type){.kind = TYPE_SHORT_TEXT, .size = 3 * WORD_SIZE, .target = long_form});
}

uint32_t type_table_add_word(type_table *types, const char *word)
{
	return type_table_add(types, (struct type){.kind = TYPE_OPAQUE, .name = xstrdup(word)});
}

void type_add_field(struct type *type, const char *name, uint32_t field_type, uint64_t bit_offset,
		    uint32_t bit_count)
{
	*vector_add(&type->fields) = (struct type_field){
		.name = xstrdup(name),
		.type = field_type,
		.bit_count = bit_count,
		.bit_offset = bit_offset,
	};
}

void type_add_constant(struct type *type, const char *name, uint64_t value, uint64_t mask)
{
	*vector_add(&type->constants) = (struct type_constant){xstrdup(name), value, mask};
}

bool type_kind_has_target(enum type_kind kind)
{
	return kind == TYPE_COMPLEX || kind == TYPE_ENUM || kind == TYPE_FLAGS ||
	       kind == TYPE_ARRAY || kind == TYPE_POINTER || kind == TYPE_INDIRECT ||
	       kind == TYPE_SHORT_TEXT;
}

bool type_kind_is_integer(enum type_kind kind)
{
	return (kind >= TYPE_SIGNED && kind <= TYPE_CHAR) || kind == TYPE_ENUM ||
	       kind == TYPE_FLAGS;
}

bool type_kind_is_float(enum type_kind kind)
{
	return kind == TYPE_FLOAT || kind == TYPE_EXTENDED;
}

bool type_kind_is_pointer(enum type_kind kind)
{
	return kind == TYPE_ADDRESS || kind == TYPE_FUNCTION || kind == TYPE_STRING ||
	       kind == TYPE_FORMAT || kind == TYPE_POINTER || kind == TYPE_INDIRECT;
}
