#include "utils/values/dwarf_query.h"

#ifdef HAVE_LIBDW

#include <string.h>

#include "arch/place.h"

const char *die_name(Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);

	return name ? name : "";
}

bool die_flag(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	bool flag;

	return !dwarf_formflag(dwarf_attr_integrate(die, attribute, &found), &flag) && flag;
}

uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ? otherwise
										      : number;
}

static bool follow(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr(die, attribute, &found), die);
}

bool die_type(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute found;

	if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &found), type) ||
	    dwarf_peel_type(type, type))
		return false;
	/* With -fdebug-types-section, a stub stands for the type. */
	follow(type, DW_AT_signature);
	return true;
}

Dwarf_Die die_origin(Dwarf_Die *die)
{
	Dwarf_Die origin = *die;

	for (int depth = 0; depth < DIE_MAX_DEPTH && follow(&origin, DW_AT_abstract_origin);)
		depth++;
	return origin;
}

uint64_t die_range_count(Dwarf_Die *range)
{
	return die_number(range, DW_AT_count, die_number(range, DW_AT_upper_bound, UINT64_MAX) + 1);
}

static uint64_t array_size(Dwarf_Die *array, uint64_t element_size)
{
	uint64_t size = element_size;

	die_for_each_child(range, array)
		size *= die_range_count(range);
	return size;
}

/* dwarf_aggregate_size knows neither pointers to members nor type units. */
static uint64_t type_size(Dwarf_Die *type, int depth)
{
	uint64_t size = die_number(type, DW_AT_byte_size, 0);
	Dwarf_Die target;

	if (size || die_is_record(type) || depth == DIE_MAX_DEPTH)
		return size;
	if (!die_type(type, &target))
		return WORD_SIZE;
	switch (dwarf_tag(type)) {
	case DW_TAG_array_type:
		return array_size(type, type_size(&target, depth + 1));
	case DW_TAG_enumeration_type:
		return type_size(&target, depth + 1);
	case DW_TAG_ptr_to_member_type:
		return dwarf_tag(&target) == DW_TAG_subroutine_type ? 2 * WORD_SIZE : WORD_SIZE;
	default:
		return WORD_SIZE;
	}
}

uint64_t die_type_size(Dwarf_Die *type)
{
	return type_size(type, 0);
}

bool die_is_record(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool die_is_reference(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
}

bool die_is_extended_float(Dwarf_Die *type)
{
	uint64_t encoding = die_number(type, DW_AT_encoding, 0);
	uint64_t size = die_type_size(type);

	/* Only the name tells it from the IEEE format of the same size. */
	return ((encoding == DW_ATE_float && size == 2 * WORD_SIZE) ||
		(encoding == DW_ATE_complex_float && size == 4 * WORD_SIZE)) &&
	       !strstr(die_name(type), "128");
}

/* A virtual base has a longer expression here, as its place differs from object to object. */
static bool member_offset(Dwarf_Die *child, uint64_t *offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;

	*offset = 0;
	if (!dwarf_attr(child, DW_AT_data_member_location, &attribute))
		return true;
	if (dwarf_getlocation(&attribute, &operations, &count) || count != 1 ||
	    operations[0].atom != DW_OP_plus_uconst)
		return false;
	*offset = operations[0].number;
	return true;
}

/* The older form counts from the top bit of a unit of storage, and may be negative. */
static uint64_t bit_field_offset(Dwarf_Die *child, struct die_member *member)
{
	Dwarf_Attribute attribute;
	Dwarf_Sword from_top;

	if (!dwarf_attr(child, DW_AT_bit_offset, &attribute))
		return die_number(child, DW_AT_data_bit_offset, 0);
	if (dwarf_whatform(&attribute) != DW_FORM_sdata || dwarf_formsdata(&attribute, &from_top))
		from_top = (Dwarf_Sword)die_number(child, DW_AT_bit_offset, 0);
	uint64_t unit_size = die_number(child, DW_AT_byte_size, die_type_size(&member->type));
	return 8 * unit_size - from_top - member->bit_count;
}

bool die_member(Dwarf_Die *child, struct die_member *member)
{
	int tag = dwarf_tag(child);
	uint64_t offset;

	if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
	    die_flag(child, DW_AT_declaration) || !die_type(child, &member->type) ||
	    !member_offset(child, &offset))
		return false;
	member->bit_count = die_number(child, DW_AT_bit_size, 0);
	member->bit_offset = 8 * offset + bit_field_offset(child, member);
	return true;
}

#endif
