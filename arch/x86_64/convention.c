#include "arch/x86_64/convention.h"

#include <string.h>
#include <strings.h>

#define VECTOR_SIZE 16

/* The classes of the standard, one for each eight bytes. */
enum word_class {
	CLASS_NONE,
	CLASS_INTEGER,
	CLASS_SSE,
	CLASS_SSE_UP,
	CLASS_X87,
	CLASS_X87_UP,
};

static bool is_x87(enum word_class class)
{
	return class == CLASS_X87 || class == CLASS_X87_UP;
}

static void merge(struct shape *shape, uint64_t word, enum word_class class)
{
	if (word >= sizeof(shape->classes))
		return;
	enum word_class old = shape->classes[word];
	if (old == CLASS_NONE || old == class)
		shape->classes[word] = class;
	else if (old == CLASS_INTEGER || class == CLASS_INTEGER)
		shape->classes[word] = CLASS_INTEGER;
	else if (is_x87(old) || is_x87(class))
		shape->needs_memory = true;
	else
		shape->classes[word] = CLASS_SSE;
}

void shape_add_scalar(struct shape *shape, enum scalar_class class, uint64_t offset, uint64_t size)
{
	static const uint8_t classes[][2] = {
		[SCALAR_INTEGER] = {CLASS_INTEGER, CLASS_INTEGER},
		[SCALAR_FLOAT] = {CLASS_SSE, CLASS_SSE_UP},
		[SCALAR_EXTENDED] = {CLASS_X87, CLASS_X87_UP},
	};

	if (!size)
		return;
	if (offset % size)
		shape->needs_memory = true;
	/* A wider vector goes in a register or in memory, as the compiler's flags had it. */
	if (size > VECTOR_SIZE && size == shape->size)
		shape->is_unknown = true;
	merge(shape, offset / WORD_SIZE, classes[class][0]);
	if (size > WORD_SIZE)
		merge(shape, offset / WORD_SIZE + 1, classes[class][1]);
}

void shape_add_bits(struct shape *shape, uint64_t bit_offset, uint64_t bit_count)
{
	merge(shape, bit_offset / 64, CLASS_INTEGER);
	merge(shape, (bit_offset + bit_count - 1) / 64, CLASS_INTEGER);
}

struct shape shape_of_scalar(enum scalar_class class, uint64_t size)
{
	struct shape shape = {.size = size, .alignment = size};

	shape_add_scalar(&shape, class, 0, size);
	return shape;
}

static unsigned int count_class(const struct shape *shape, enum word_class class)
{
	return (shape->classes[0] == class) + (shape->classes[1] == class);
}

static bool is_in_memory(const struct shape *shape)
{
	return shape->needs_memory || shape->size > 2 * WORD_SIZE ||
	       count_class(shape, CLASS_X87) != count_class(shape, CLASS_X87_UP);
}

/* The upper half of a vector stands alone when a union has made the lower half an integer. */
static enum word_class class_at(const struct shape *shape, unsigned int word)
{
	if (shape->classes[word] == CLASS_SSE_UP && shape->classes[0] != CLASS_SSE)
		return CLASS_SSE;
	return shape->classes[word];
}

static struct place place_in_registers(const struct shape *shape, struct argument_order *order,
				       bool is_result)
{
	struct place place = {0};

	for (unsigned int word = 0; word * WORD_SIZE < shape->size; word++) {
		uint64_t left = shape->size - word * WORD_SIZE;
		struct place_part part = {.size = left < WORD_SIZE ? left : WORD_SIZE};

		switch (class_at(shape, word)) {
		case CLASS_INTEGER:
			part.source = PLACE_REGISTER;
			if (is_result)
				part.number = order->integers++ ? GPR_RDX : GPR_RAX;
			else
				part.number = integer_argument_register(order->integers++);
			break;
		case CLASS_SSE:
			part.source = PLACE_VECTOR;
			part.number = order->vectors++;
			break;
		case CLASS_SSE_UP:
			part.source = PLACE_VECTOR;
			part.number = order->vectors - 1;
			part.offset = WORD_SIZE;
			break;
		default:
			break;
		}
		place_add(&place, part);
	}
	return place;
}

static struct place_part extended_register(unsigned int number)
{
	return (struct place_part){
		.source = PLACE_EXTENDED, .number = number, .size = 2 * WORD_SIZE};
}

struct place convention_place_result(struct convention *convention, const struct shape *shape)
{
	struct place place = {0};

	if (shape->is_unknown) {
		convention->is_lost = true;
	} else if (shape->is_complex_extended) {
		place_add(&place, extended_register(0));
		place_add(&place, extended_register(1));
	} else if (shape->is_nontrivial || is_in_memory(shape)) {
		/* The caller passes the address as a first argument, and gets it back. */
		convention->order.integers++;
		place_add(&place, (struct place_part){PLACE_REGISTER, GPR_RAX, WORD_SIZE, 0});
		place.is_indirect = true;
	} else if (count_class(shape, CLASS_X87)) {
		place_add(&place, extended_register(0));
	} else {
		place = place_in_registers(shape, &(struct argument_order){0}, true);
	}
	return place;
}

static bool fits_in_registers(const struct argument_order *order, const struct shape *shape)
{
	unsigned int vectors =
		(class_at(shape, 0) == CLASS_SSE) + (class_at(shape, 1) == CLASS_SSE);

	return !is_in_memory(shape) && !count_class(shape, CLASS_X87) &&
	       order->integers + count_class(shape, CLASS_INTEGER) <= INTEGER_ARGUMENT_REGISTERS &&
	       order->vectors + vectors <= VECTOR_ARGUMENT_REGISTERS;
}

static struct place place_by_value(struct argument_order *order, const struct shape *shape)
{
	if (fits_in_registers(order, shape))
		return place_in_registers(shape, order, false);
	uint64_t alignment = shape->alignment > WORD_SIZE ? shape->alignment : WORD_SIZE;
	uint64_t offset = argument_order_take_stack(order, shape->size, alignment);
	return place_of((struct place_part){PLACE_STACK, 0, shape->size, (int64_t)offset});
}

/* Each half goes its own way, as if it were a long. */
static struct place place_split(struct convention *convention)
{
	struct shape half = shape_of_scalar(SCALAR_INTEGER, WORD_SIZE);
	struct place place = place_by_value(&convention->order, &half);

	place_add(&place, place_by_value(&convention->order, &half).parts[0]);
	convention->has_phantom_register |=
		convention->splits_wide_integers && place.parts[0].source != place.parts[1].source;
	return place;
}

static bool takes_phantom_register(const struct convention *convention, const struct shape *shape)
{
	struct argument_order believed = convention->order;

	believed.integers--;
	return convention->has_phantom_register && count_class(shape, CLASS_INTEGER) &&
	       fits_in_registers(&believed, shape);
}

/* The word that was meant for that register lands on the stack, and the other does not. */
static struct place place_torn(struct convention *convention, const struct shape *shape)
{
	convention->has_phantom_register = false;
	convention->order.integers--;

	struct place place = place_in_registers(shape, &convention->order, false);
	struct place_part *part = &place.parts[place.parts[0].source != PLACE_REGISTER];
	*part = (struct place_part){
		PLACE_STACK, 0, part->size,
		(int64_t)argument_order_take_stack(&convention->order, WORD_SIZE, WORD_SIZE)};
	return place;
}

static struct place place_argument(struct convention *convention, const struct shape *shape)
{
	if (shape->is_word_pair || (shape->is_wide_integer && convention->splits_wide_integers))
		return place_split(convention);
	if (takes_phantom_register(convention, shape))
		return place_torn(convention, shape);
	return place_by_value(&convention->order, shape);
}

struct place convention_place_argument(struct convention *convention, const struct shape *shape)
{
	convention->is_lost |= shape->is_unknown;
	if (convention->is_lost)
		return (struct place){0};
	if (!shape->is_nontrivial)
		return place_argument(convention, shape);

	struct shape pointer = shape_of_scalar(SCALAR_INTEGER, WORD_SIZE);
	struct place place = place_argument(convention, &pointer);
	place.is_indirect = true;
	return place;
}

struct place_part convention_stack_word(unsigned int index, uint64_t size)
{
	return (struct place_part){PLACE_STACK, 0, size,
				   (int64_t)(STACK_ARGUMENTS_OFFSET + index * WORD_SIZE)};
}

struct place_part convention_nth_argument(enum scalar_class class, unsigned int index,
					  uint64_t size)
{
	if (class == SCALAR_EXTENDED)
		return convention_stack_word(2 * index, size);
	if (class == SCALAR_FLOAT && index < VECTOR_ARGUMENT_REGISTERS)
		return (struct place_part){PLACE_VECTOR, index, size, 0};
	if (class == SCALAR_FLOAT)
		return convention_stack_word(index - VECTOR_ARGUMENT_REGISTERS, size);
	if (index < INTEGER_ARGUMENT_REGISTERS)
		return (struct place_part){PLACE_REGISTER, integer_argument_register(index), size,
					   0};
	return convention_stack_word(index - INTEGER_ARGUMENT_REGISTERS, size);
}

bool register_by_dwarf_number(unsigned int number, struct place_part *part)
{
	if (number < GPR_COUNT)
		*part = (struct place_part){PLACE_REGISTER, number, WORD_SIZE, 0};
	else if (number - DWARF_XMM0 < VECTOR_COUNT)
		*part = (struct place_part){PLACE_VECTOR, number - DWARF_XMM0, VECTOR_SIZE, 0};
	else
		return false;
	return true;
}

unsigned int register_dwarf_number(const struct place_part *part)
{
	switch (part->source) {
	case PLACE_REGISTER:
		return part->number;
	case PLACE_VECTOR:
		return DWARF_XMM0 + part->number;
	case PLACE_EXTENDED:
		return REGISTER_COUNT + part->number;
	default:
		return NO_REGISTER;
	}
}

register_set registers_of_place(const struct place *place)
{
	register_set registers = 0;

	for (unsigned int i = 0; i < place->count; i++) {
		unsigned int number = register_dwarf_number(&place->parts[i]);

		if (number != NO_REGISTER)
			registers |= REGISTER_BIT(number);
	}
	return registers;
}

bool register_by_name(const char *name, size_t length, struct place_part *part)
{
	static const char *const by_dwarf_number[] = {
		"rax",  "rdx",  "rcx",  "rbx",  "rsi",  "rdi",  "rbp",  "rsp", "r8",
		"r9",   "r10",  "r11",  "r12",  "r13",  "r14",  "r15",  "rip", "xmm0",
		"xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
	};

	for (unsigned int i = 0; i < sizeof(by_dwarf_number) / sizeof(*by_dwarf_number); i++) {
		if (strlen(by_dwarf_number[i]) == length &&
		    !strncasecmp(by_dwarf_number[i], name, length))
			return register_by_dwarf_number(i, part);
	}
	return false;
}

bool register_passes_arguments(const struct place_part *part)
{
	if (part->source == PLACE_VECTOR)
		return part->number < VECTOR_ARGUMENT_REGISTERS;
	for (unsigned int i = 0; i < INTEGER_ARGUMENT_REGISTERS; i++) {
		if (part->number == integer_argument_register(i))
			return true;
	}
	return false;
}
