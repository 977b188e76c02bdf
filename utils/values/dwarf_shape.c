#include "utils/values/dwarf_shape.h"

#ifdef HAVE_LIBDW

#include <string.h>

#include "utils/base/macros.h"
#include "utils/values/dwarf_types.h"

/* Bounds the walk over a type, which can be exponential in the size of its description. */
#define MAX_VISITS 20000

struct walk {
	struct shape shape;
	unsigned int depth;
	unsigned int visits;
};

/* True if the constructor's only parameter after `this` is a reference to its own class. */
static bool copies_or_moves(Dwarf_Die *constructor, Dwarf_Die *record)
{
	unsigned int count = 0;
	bool takes_own_class = false;

	die_for_each_child(parameter, constructor) {
		Dwarf_Die type;

		if (dwarf_tag(parameter) != DW_TAG_formal_parameter ||
		    die_flag(parameter, DW_AT_artificial))
			continue;
		count++;
		takes_own_class = die_type(parameter, &type) && die_is_reference(&type) &&
				  die_type(&type, &type) && type.addr == record->addr;
	}
	return count == 1 && takes_own_class;
}

/* A template's class has its arguments in its name, and its constructors have not. */
static bool is_constructor(Dwarf_Die *method, Dwarf_Die *record)
{
	const char *class_name = die_name(record);
	size_t length = strcspn(class_name, "<");

	return strlen(die_name(method)) == length && !strncmp(die_name(method), class_name, length);
}

static bool is_written_by_user(Dwarf_Die *method)
{
	return !die_flag(method, DW_AT_artificial) && !die_flag(method, DW_AT_deleted) &&
	       die_number(method, DW_AT_defaulted, DW_DEFAULTED_no) != DW_DEFAULTED_in_class;
}

/* The C++ ABI's rule, for the class itself. gcc does not write down the answer. */
static bool has_nontrivial_methods(Dwarf_Die *record)
{
	bool has_deleted_copy = false;
	bool has_usable_copy = false;

	die_for_each_child(child, record) {
		if (die_number(child, DW_AT_virtuality, DW_VIRTUALITY_none) != DW_VIRTUALITY_none)
			return true;
		if (dwarf_tag(child) != DW_TAG_subprogram)
			continue;
		bool is_copy = is_constructor(child, record) && copies_or_moves(child, record);
		if ((is_copy || die_name(child)[0] == '~') && is_written_by_user(child))
			return true;
		if (is_copy && die_flag(child, DW_AT_deleted))
			has_deleted_copy = true;
		else if (is_copy)
			has_usable_copy = true;
	}
	return has_deleted_copy && !has_usable_copy;
}

/* Each of these adds the scalars of a type at an offset, and returns the type's alignment. */
static uint64_t add_type(struct walk *walk, Dwarf_Die *type, uint64_t offset);

static uint64_t add_members(struct walk *walk, Dwarf_Die *record, uint64_t offset)
{
	uint64_t alignment = 1;
	bool is_packed = false;

	die_for_each_child(child, record) {
		struct die_member member;

		if (!die_member(child, &member))
			continue;
		if (member.bit_count) {
			shape_add_bits(&walk->shape, 8 * offset + member.bit_offset,
				       member.bit_count);
			continue;
		}
		uint64_t natural = add_type(walk, &member.type, offset + member.bit_offset / 8);
		uint64_t wanted = MAX(die_number(child, DW_AT_alignment, 1), natural);
		is_packed |= member.bit_offset / 8 % wanted != 0;
		alignment = MAX(alignment, wanted);
	}
	return is_packed || die_type_size(record) % alignment ? 1 : alignment;
}

static uint64_t add_record(struct walk *walk, Dwarf_Die *record, uint64_t offset)
{
	if (dwarf_is_std_string(record)) {
		walk->shape.is_nontrivial = true;
		return WORD_SIZE;
	}
	if (dwarf_hasattr(record, DW_AT_declaration)) {
		walk->shape.is_unknown = true;
		return 1;
	}
	if (!dwarf_hasattr(record, DW_AT_calling_convention) && has_nontrivial_methods(record))
		walk->shape.is_nontrivial = true;
	return add_members(walk, record, offset);
}

static uint64_t add_array(struct walk *walk, Dwarf_Die *array, uint64_t offset)
{
	uint64_t size = die_type_size(array);
	Dwarf_Die element;

	if (dwarf_hasattr(array, DW_AT_GNU_vector)) {
		shape_add_scalar(&walk->shape, size < WORD_SIZE ? SCALAR_INTEGER : SCALAR_FLOAT,
				 offset, size);
		return size;
	}
	if (!size || !die_type(array, &element))
		return 1;

	uint64_t step = MAX(die_type_size(&element), 1);
	for (uint64_t at = step; at < MIN(size, 2 * WORD_SIZE); at += step)
		add_type(walk, &element, offset + at);
	return add_type(walk, &element, offset);
}

static uint64_t add_pair(struct walk *walk, enum scalar_class class, uint64_t offset, uint64_t size)
{
	shape_add_scalar(&walk->shape, class, offset, size / 2);
	shape_add_scalar(&walk->shape, class, offset + size / 2, size / 2);
	return size / 2;
}

static uint64_t add_scalar(struct walk *walk, Dwarf_Die *type, uint64_t offset)
{
	enum scalar_class real = die_is_extended_float(type) ? SCALAR_EXTENDED : SCALAR_FLOAT;
	uint64_t encoding = die_number(type, DW_AT_encoding, 0);
	uint64_t size = die_type_size(type);
	bool is_real = encoding == DW_ATE_float || encoding == DW_ATE_decimal_float;

	if (encoding == DW_ATE_complex_float)
		return add_pair(walk, real, offset, size);
	/* That encoding is the one that both compilers use for complex integers. */
	if (encoding == DW_ATE_lo_user ||
	    (dwarf_tag(type) == DW_TAG_ptr_to_member_type && size > WORD_SIZE))
		return add_pair(walk, SCALAR_INTEGER, offset, size);
	shape_add_scalar(&walk->shape, is_real ? real : SCALAR_INTEGER, offset, size);
	return size;
}

static uint64_t add_type(struct walk *walk, Dwarf_Die *type, uint64_t offset)
{
	uint64_t alignment = 1;

	walk->depth++;
	if (walk->depth > 2 * DIE_MAX_DEPTH || walk->visits++ > MAX_VISITS)
		walk->shape.is_unknown = true;
	else if (die_is_record(type))
		alignment = add_record(walk, type, offset);
	else if (dwarf_tag(type) == DW_TAG_array_type)
		alignment = add_array(walk, type, offset);
	else
		alignment = add_scalar(walk, type, offset);
	walk->depth--;
	return MAX(MAX(alignment, 1), die_number(type, DW_AT_alignment, 1));
}

struct shape dwarf_shape(Dwarf_Die *type)
{
	struct walk walk = {.shape.size = die_type_size(type)};
	uint64_t stated = die_number(type, DW_AT_calling_convention, 0);
	uint64_t encoding = die_number(type, DW_AT_encoding, 0);

	walk.shape.alignment = add_type(&walk, type, 0);
	if (stated)
		walk.shape.is_nontrivial = stated == DW_CC_pass_by_reference;
	/* Only its address is passed, whatever is inside. */
	if (walk.shape.is_nontrivial)
		walk.shape.is_unknown = false;
	walk.shape.is_complex_extended =
		encoding == DW_ATE_complex_float && die_is_extended_float(type);
	walk.shape.is_wide_integer = walk.shape.size == 2 * WORD_SIZE &&
				     (encoding == DW_ATE_signed || encoding == DW_ATE_unsigned);
	return walk.shape;
}

static bool is_rust_slice(Dwarf_Die *type)
{
	return die_name(type)[0] == '&' && die_type_size(type) == 2 * sizeof(uint64_t);
}

struct shape dwarf_rust_shape(Dwarf_Die *type)
{
	const uint64_t two_words = 2 * sizeof(uint64_t);
	uint64_t size = die_type_size(type);

	if (!die_is_record(type) && dwarf_tag(type) != DW_TAG_array_type)
		return dwarf_shape(type);
	if (is_rust_slice(type)) {
		struct shape shape = dwarf_shape(type);

		shape.is_word_pair = true;
		return shape;
	}
	/* A pair of 128-bit numbers goes in registers. All else that is large goes by its address.
	 */
	if (size > two_words && die_number(type, DW_AT_alignment, two_words) < two_words)
		return (struct shape){.size = size, .is_nontrivial = true};
	return (struct shape){.size = size, .is_unknown = size != 0};
}

#endif
