#include "utils/values/dwarf_types.h"

#ifdef HAVE_LIBDW

#include <ctype.h>
#include <string.h>

#include "arch/place.h"
#include "utils/base/strings.h"

/* Beyond these, a struct is shown by its name alone. */
#define MAX_NESTING 12
#define MAX_TYPES 256

#define GNU_STRING "basic_string<char, std::char_traits<char>, std::allocator<char>"
#define LLVM_STRING "basic_string<char, std::__1::char_traits<char>, std::__1::allocator<char>"
#define GNU_STRING_VIEW "basic_string_view<char, std::char_traits<char>"
#define LLVM_STRING_VIEW "basic_string_view<char, std::__1::char_traits<char>"

void dwarf_types_deinit(struct dwarf_types *types)
{
	map_deinit(&types->converted);
}

bool dwarf_is_std_string(Dwarf_Die *type)
{
	return starts_with(die_name(type), GNU_STRING) || starts_with(die_name(type), LLVM_STRING);
}

static bool is_string_view(Dwarf_Die *type)
{
	return starts_with(die_name(type), GNU_STRING_VIEW) ||
	       starts_with(die_name(type), LLVM_STRING_VIEW);
}

static uint32_t add_type(struct dwarf_types *types, Dwarf_Die *die);

/* The arguments of a template would take up most of the line. */
static struct type named_type(enum type_kind kind, Dwarf_Die *die)
{
	const char *name = die_name(die);

	return (struct type){
		.kind = kind,
		.size = die_type_size(die),
		.name = xstrndup(name, strcspn(name, "<")),
	};
}

static uint32_t add_opaque(struct dwarf_types *types, Dwarf_Die *die)
{
	struct type type = named_type(TYPE_OPAQUE, die);

	type.size = 1;
	return type_table_add(types->table, type);
}

static bool is_plain_char(Dwarf_Die *type)
{
	return !strcmp(die_name(type), "char") || !strcmp(die_name(type), "char8_t");
}

static uint32_t add_real(struct dwarf_types *types, Dwarf_Die *die, uint64_t size)
{
	if (!strcmp(die_name(die), "__bf16"))
		return add_opaque(types, die);
	return type_table_add_scalar(types->table,
				     die_is_extended_float(die) ? TYPE_EXTENDED : TYPE_FLOAT, size);
}

static uint32_t add_base(struct dwarf_types *types, Dwarf_Die *die)
{
	uint64_t size = die_type_size(die);

	if (is_plain_char(die) || !strcmp(die_name(die), "wchar_t"))
		return type_table_add_scalar(types->table, TYPE_CHAR, size);
	switch (die_number(die, DW_AT_encoding, 0)) {
	case DW_ATE_boolean:
		return type_table_add_scalar(types->table, TYPE_BOOL, size);
	case DW_ATE_UTF:
		return type_table_add_scalar(types->table, TYPE_CHAR, size);
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		return type_table_add_scalar(types->table, TYPE_SIGNED, size);
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
		return type_table_add_scalar(types->table, TYPE_UNSIGNED, size);
	case DW_ATE_float:
		return add_real(types, die, size);
	case DW_ATE_complex_float:
		return type_table_add(types->table,
				      (struct type){
					      .kind = TYPE_COMPLEX,
					      .size = size,
					      .target = add_real(types, die, size / 2),
				      });
	default:
		return add_opaque(types, die);
	}
}

/* With fewer than three bits, an ordinary count from 0 would pass for flags. */
static bool looks_like_flags(const struct type *type)
{
	unsigned int bit_count = 0;

	vector_for_each(constant, &type->constants) {
		if (constant->value & (constant->value - 1))
			return false;
		bit_count += constant->value != 0;
	}
	return bit_count >= 3;
}

static uint32_t add_enum(struct dwarf_types *types, Dwarf_Die *die)
{
	struct type type = {.kind = TYPE_ENUM, .size = die_type_size(die)};
	uint64_t mask = type.size < WORD_SIZE ? (UINT64_C(1) << 8 * type.size) - 1 : UINT64_MAX;
	Dwarf_Die base;
	uint64_t encoding = die_number(die_type(die, &base) ? &base : die, DW_AT_encoding, 0);
	bool is_unsigned = encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char;

	type.target = type_table_add_scalar(types->table, is_unsigned ? TYPE_UNSIGNED : TYPE_SIGNED,
					    type.size);
	die_for_each_child(child, die) {
		uint64_t value = die_number(child, DW_AT_const_value, 0) & mask;

		if (dwarf_tag(child) == DW_TAG_enumerator)
			type_add_constant(&type, die_name(child), value, value);
	}
	if (looks_like_flags(&type))
		type.kind = TYPE_FLAGS;
	return type_table_add(types->table, type);
}

static uint32_t add_pointer(struct dwarf_types *types, Dwarf_Die *die)
{
	enum type_kind kind = TYPE_ADDRESS;
	Dwarf_Die target;

	if (die_type(die, &target)) {
		if (dwarf_tag(&target) == DW_TAG_subroutine_type)
			kind = TYPE_FUNCTION;
		else if (is_plain_char(&target) && !die_is_reference(die))
			kind = TYPE_STRING;
	}
	return type_table_add_scalar(types->table, kind, WORD_SIZE);
}

/* DWARF lists the outermost dimension first, and the table needs the innermost first. */
static uint32_t add_array(struct dwarf_types *types, Dwarf_Die *die)
{
	uint64_t counts[MAX_NESTING];
	size_t dimensions = 0;
	Dwarf_Die element;

	if (!die_type(die, &element))
		return add_opaque(types, die);
	die_for_each_child(range, die) {
		if (dimensions == ARRAY_SIZE(counts))
			return add_opaque(types, die);
		counts[dimensions++] = die_range_count(range);
	}

	uint32_t index = add_type(types, &element);
	uint64_t size = die_type_size(&element);
	if (types->table->items[index].size != size)
		return add_opaque(types, die);
	while (dimensions--) {
		size *= counts[dimensions];
		index = type_table_add(
			types->table,
			(struct type){.kind = TYPE_ARRAY, .size = size, .target = index});
	}
	return index;
}

/* `_Tuple_impl`, `_M_t`, `__base`: the standard libraries' own layers. Rust's `__0` is not one. */
static bool is_reserved(const char *name)
{
	return name[0] == '_' && (name[1] == '_' ? !isdigit((unsigned char)name[2])
						 : isupper((unsigned char)name[1]));
}

static void add_fields_of(struct type *record, const struct type *layer, uint64_t bit_offset)
{
	vector_for_each(field, &layer->fields)
		type_add_field(record, field->name, field->type, bit_offset + field->bit_offset,
			       field->bit_count);
}

static void add_field(struct dwarf_types *types, struct type *record, Dwarf_Die *child)
{
	struct die_member member;

	/* The compiler's own member is the pointer to the virtual table. */
	if (!die_member(child, &member) || starts_with(die_name(child), "_vptr"))
		return;

	uint32_t index = add_type(types, &member.type);
	const struct type *type = &types->table->items[index];
	bool is_layer = dwarf_tag(child) == DW_TAG_inheritance
				? !type->fields.count || is_reserved(type->name)
				: is_reserved(die_name(child));

	if (type->kind == TYPE_STRUCT && is_layer)
		add_fields_of(record, type, member.bit_offset);
	else
		type_add_field(record, die_name(child), index, member.bit_offset, member.bit_count);
}

static uint32_t add_record(struct dwarf_types *types, Dwarf_Die *die)
{
	bool is_declaration = dwarf_hasattr(die, DW_AT_declaration);

	/* The string of libstdc++'s old ABI has the same name, and is one word. */
	if (starts_with(die_name(die), GNU_STRING) && die_type_size(die) != WORD_SIZE)
		return type_table_add_std_string(types->table);
	if (starts_with(die_name(die), LLVM_STRING))
		return type_table_add_libcxx_string(types->table);
	if (starts_with(die_name(die), GNU_STRING_VIEW))
		return type_table_add_text(types->table, TYPE_COUNTED, "sv", WORD_SIZE, 0);
	if (starts_with(die_name(die), LLVM_STRING_VIEW))
		return type_table_add_text(types->table, TYPE_COUNTED, "sv", 0, WORD_SIZE);
	if (!strcmp(die_name(die), "&str"))
		return type_table_add_text(types->table, TYPE_COUNTED, "", 0, WORD_SIZE);
	if (is_declaration || types->depth > MAX_NESTING || types->table->count > MAX_TYPES)
		return add_opaque(types, die);

	struct type record = named_type(TYPE_STRUCT, die);
	die_for_each_child(child, die) {
		/* A Rust enum: which fields it has depends on its value. */
		if (dwarf_tag(child) == DW_TAG_variant_part)
			record.kind = TYPE_OPAQUE;
		/* The first field that is out of reach is shown as `...`, and ends the struct. */
		if (!record.fields.count ||
		    vector_last(&record.fields)->bit_offset / 8 < TYPE_MAX_CAPTURED_SIZE)
			add_field(types, &record, child);
	}
	return type_table_add(types->table, record);
}

static uint32_t convert(struct dwarf_types *types, Dwarf_Die *die)
{
	if (types->depth > DIE_MAX_DEPTH)
		return add_opaque(types, die);
	if (die_is_record(die))
		return add_record(types, die);
	if (dwarf_tag(die) == DW_TAG_pointer_type || die_is_reference(die))
		return add_pointer(types, die);
	switch (dwarf_tag(die)) {
	case DW_TAG_base_type:
		return add_base(types, die);
	case DW_TAG_enumeration_type:
		return add_enum(types, die);
	case DW_TAG_array_type:
		return add_array(types, die);
	case DW_TAG_ptr_to_member_type:
		/* An offset, or a function and then an adjustment of `this`. */
		return type_table_add_scalar(
			types->table, die_type_size(die) > WORD_SIZE ? TYPE_FUNCTION : TYPE_SIGNED,
			WORD_SIZE);
	case DW_TAG_unspecified_type: /* nullptr_t */
		return type_table_add_word(types->table, "nullptr");
	default:
		return add_opaque(types, die);
	}
}

static uint32_t add_type(struct dwarf_types *types, Dwarf_Die *die)
{
	const uint64_t *known = map_find(&types->converted, (uintptr_t)die->addr);

	if (known)
		return *known;
	types->depth++;
	uint32_t index = convert(types, die);
	types->depth--;
	map_set(&types->converted, (uintptr_t)die->addr, index);
	return index;
}

static bool is_followed(const struct dwarf_types *types, Dwarf_Die *pointer, Dwarf_Die *target)
{
	if (dwarf_is_std_string(target) || is_string_view(target))
		return true;
	if (!types->dereference || dwarf_hasattr(target, DW_AT_declaration))
		return false;
	return die_is_record(target) ||
	       (die_is_reference(pointer) && dwarf_tag(target) != DW_TAG_subroutine_type);
}

uint32_t dwarf_types_add(struct dwarf_types *types, Dwarf_Die *type)
{
	bool is_reference = die_is_reference(type);
	Dwarf_Die target;

	if ((!is_reference && dwarf_tag(type) != DW_TAG_pointer_type) || !die_type(type, &target) ||
	    !is_followed(types, type, &target))
		return add_type(types, type);
	return type_table_add_pointer(types->table, is_reference ? TYPE_INDIRECT : TYPE_POINTER,
				      add_type(types, &target));
}

#endif
