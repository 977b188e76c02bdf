#include "utils/values/dwarf_location.h"

#ifdef HAVE_LIBDW

#include <string.h>

#include "arch/x86_64/convention.h"
#include "utils/base/macros.h"

struct expression {
	const struct location_frame *frame;
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;
};

static struct place_part constant_part(uint64_t value)
{
	return (struct place_part){.source = PLACE_CONSTANT, .offset = (int64_t)value};
}

static struct place_part block_part(const Dwarf_Block *block)
{
	uint64_t value = 0;

	if (block->length > sizeof(value))
		return (struct place_part){0};
	memcpy(&value, block->data, block->length);
	return constant_part(value);
}

static struct place_part address_part(struct expression *expression, Dwarf_Op *operation)
{
	uint64_t hook_address = expression->frame->hook_address;
	Dwarf_Addr address = operation->number;
	Dwarf_Attribute indexed;

	if (!hook_address ||
	    (operation->atom != DW_OP_addr &&
	     (dwarf_getlocation_attr(&expression->attribute, operation, &indexed) ||
	      dwarf_formaddr(&indexed, &address))))
		return (struct place_part){0};
	return (struct place_part){PLACE_CODE_ADDRESS, .offset = (int64_t)(address - hook_address)};
}

/* For an operation that comes before DW_OP_stack_value. */
static struct place_part computed_part(struct expression *expression, Dwarf_Op *operation)
{
	uint8_t atom = operation->atom;

	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
		return constant_part(atom - DW_OP_lit0);
	if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
		return constant_part(operation->number);
	if (atom == DW_OP_addr || atom == DW_OP_addrx || atom == DW_OP_GNU_addr_index)
		return address_part(expression, operation);
	return (struct place_part){0};
}

static struct place_part register_part(unsigned int number)
{
	struct place_part part;

	if (register_by_dwarf_number(number, &part) && register_passes_arguments(&part))
		return part;
	return (struct place_part){0};
}

/* Only what lies above the return address was passed: the rest is filled in by the prologue. */
static struct place_part frame_part(const struct location_frame *frame, int64_t offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *base;
	size_t count;

	if (!dwarf_attr(frame->function, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation(&attribute, &base, &count) || count != 1)
		return (struct place_part){0};
	if (base->atom == DW_OP_call_frame_cfa)
		offset += STACK_ARGUMENTS_OFFSET;
	else if (base->atom == DW_OP_reg0 + FRAME_POINTER)
		offset += FRAME_POINTER_OFFSET;
	else
		return (struct place_part){0};
	return (struct place_part){offset > 0 ? PLACE_STACK : PLACE_MISSING, .offset = offset};
}

static struct place_part simple_part(struct expression *expression, Dwarf_Op *operation,
				     size_t count)
{
	Dwarf_Block block;

	if (count == 2 && operation[1].atom == DW_OP_stack_value)
		return computed_part(expression, operation);
	if (count != 1)
		return (struct place_part){0};
	if (operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_reg31)
		return register_part(operation->atom - DW_OP_reg0);
	if (operation->atom == DW_OP_fbreg)
		return frame_part(expression->frame, (int64_t)operation->number);
	if (operation->atom == DW_OP_implicit_value &&
	    !dwarf_getlocation_implicit_value(&expression->attribute, operation, &block))
		return block_part(&block);
	return (struct place_part){0};
}

static void add_part(struct place *place, struct place_part part, uint64_t size)
{
	uint64_t room = part.source == PLACE_VECTOR ? 2 * WORD_SIZE : WORD_SIZE;

	if (part.source != PLACE_STACK && size > room)
		part.source = PLACE_MISSING;
	part.size = size;
	place_add(place, part);
}

/* The value is in memory, and what was passed is its address. */
static struct place indirect_place(struct expression *expression)
{
	Dwarf_Op *first = expression->operations;
	struct place place = {.is_indirect = true};

	if (expression->count == 1 && first->atom >= DW_OP_breg0 && first->atom <= DW_OP_breg31 &&
	    !first->number)
		add_part(&place, register_part(first->atom - DW_OP_breg0), WORD_SIZE);
	else if (expression->count == 2 && first[1].atom == DW_OP_deref)
		add_part(&place, simple_part(expression, first, 1), WORD_SIZE);
	return place;
}

static struct place evaluate(struct expression *expression, uint64_t size)
{
	Dwarf_Op *start = expression->operations;
	Dwarf_Op *end = start + expression->count;
	struct place place = indirect_place(expression);

	if (place.count)
		return place;
	place.is_indirect = false;
	for (Dwarf_Op *operation = start; operation < end; operation++) {
		if (operation->atom == DW_OP_bit_piece)
			return place;
		if (operation->atom == DW_OP_piece) {
			add_part(&place, simple_part(expression, start, operation - start),
				 operation->number);
			start = operation + 1;
		}
	}
	if (!place.count)
		add_part(&place, simple_part(expression, start, end - start), size);
	return place;
}

/* True unless the expression only says how to work the value out. */
static bool names_storage(const struct expression *expression)
{
	for (size_t i = 0; i < expression->count; i++) {
		uint8_t atom = expression->operations[i].atom;

		if (atom == DW_OP_fbreg || (atom >= DW_OP_reg0 && atom <= DW_OP_bregx))
			return true;
	}
	return false;
}

static struct location constant_location(Dwarf_Attribute *attribute, uint64_t size)
{
	struct location location = {0};
	Dwarf_Block block;
	Dwarf_Word number;

	if (!dwarf_formblock(attribute, &block))
		add_part(&location.place, block_part(&block), size);
	else if (!dwarf_formudata(attribute, &number))
		add_part(&location.place, constant_part(number), size);
	return location;
}

struct location dwarf_location(const struct location_frame *frame, Dwarf_Die *parameter,
			       uint64_t size)
{
	struct expression expression = {.frame = frame};
	struct location location = {0};
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;

	if (dwarf_attr(parameter, DW_AT_const_value, &expression.attribute))
		return constant_location(&expression.attribute, size);
	if (!dwarf_attr(parameter, DW_AT_location, &expression.attribute))
		return location;
	for (ptrdiff_t next = 0;
	     (next = dwarf_getlocations(&expression.attribute, next, &base, &start, &end,
					&expression.operations, &expression.count)) > 0;) {
		location.exists |= names_storage(&expression);
		/* An empty range counts: it holds what was passed, before any assignment. */
		if (start <= frame->padding_end && (start >= frame->entry || end > frame->entry)) {
			location.place = evaluate(&expression, size);
			/* gcc names the registers where the halves end up, even if it swaps them.
			 */
			if (!start && location.place.count > 1)
				location.place.count = 0;
			break;
		}
	}
	return location;
}

#endif
