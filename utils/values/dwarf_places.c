#include "utils/values/dwarf_places.h"

#ifdef HAVE_LIBDW

#include "arch/x86_64/prologue.h"
#include "arch/x86_64/register_use.h"
#include "arch/x86_64/stack_use.h"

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

static bool is_same_place(const struct place_part *a, const struct place_part *b)
{
	return a->source == b->source && a->number == b->number && a->offset == b->offset;
}

/* True if DWARF has some of the parameter in another place than the convention has. */
static bool is_contradicted(const struct parameter *parameter)
{
	const struct place *stated = &parameter->stated.place;
	uint64_t offset = 0;

	for (unsigned int i = 0; i < stated->count; offset += stated->parts[i++].size) {
		struct place_part standard = part_at(&parameter->place, offset);

		if (stated->parts[i].source != PLACE_MISSING && standard.source != PLACE_MISSING &&
		    !is_same_place(&stated->parts[i], &standard))
			return true;
	}
	return false;
}

/*
 * The parameter's place, less the parts that DWARF confirms. LLVM describes a struct on the stack
 * even if it is unused, and callers have not filled it in.
 */
static struct place unconfirmed_parts(const struct parameter *parameter)
{
	struct place place = parameter->place;
	uint64_t offset = 0;

	for (unsigned int i = 0; i < place.count; offset += place.parts[i++].size) {
		struct place_part stated = part_at(&parameter->stated.place, offset);

		if (is_same_place(&stated, &place.parts[i]) &&
		    !(stated.source == PLACE_STACK && parameter->is_compound))
			place.parts[i].source = PLACE_MISSING;
	}
	return place;
}

struct storage {
	register_set registers;
	stack_word_set stack_words;
};

/* What the parameters take up, and neither DWARF nor the code shows to be in use. */
static struct storage unused_storage(const struct dwarf_function *function,
				     const parameter_vector *parameters)
{
	const struct code *code = &function->code;
	struct storage unused = {0};

	vector_for_each(parameter, parameters) {
		struct place unconfirmed = unconfirmed_parts(parameter);

		unused.registers |= registers_of_place(&unconfirmed);
		for (unsigned int i = 0; i < unconfirmed.count; i++)
			unused.stack_words |= stack_words_of(&unconfirmed.parts[i]);
	}
	unused.registers &= ~register_use_from(code, prologue_start(code), unused.registers).read;
	unused.stack_words &= ~stack_words_used(code, unused.stack_words);
	return unused;
}

static bool is_unused(const struct place_part *part, struct storage unused)
{
	if (part->source == PLACE_STACK)
		return !(stack_words_of(part) & ~unused.stack_words);
	return registers_of_place(&(struct place){{*part}, 1, false}) & unused.registers;
}

/* True if nothing about the parameter suggests that it was removed or replaced. */
static bool looks_unchanged(const struct parameter *parameter, struct storage unused)
{
	struct place unconfirmed = unconfirmed_parts(parameter);
	/* What a pointer points to may have been passed in its place. */
	bool may_be_replaced = !parameter->stated.exists &&
			       (parameter->is_pointer || parameter->place.is_indirect);

	for (unsigned int i = 0; i < unconfirmed.count; i++) {
		const struct place_part *part = &unconfirmed.parts[i];

		if (part->source != PLACE_MISSING && (may_be_replaced || is_unused(part, unused)))
			return false;
		/* So may a struct's fields. */
		if (part->source == PLACE_STACK && parameter->is_compound &&
		    !is_same_place(part, &parameter->stated.place.parts[0]))
			return false;
	}
	return !is_contradicted(parameter);
}

/* A function that still uses every place of its prototype has lost no parameter. */
static bool keeps_prototype(const struct dwarf_function *function,
			    const parameter_vector *parameters)
{
	struct storage unused = unused_storage(function, parameters);

	vector_for_each(parameter, parameters) {
		if (!looks_unchanged(parameter, unused))
			return false;
	}
	return true;
}

/* gcc does not say that a function is ms_abi, but its first word is then in another register. */
static bool has_other_convention(const parameter_vector *parameters)
{
	const struct parameter *first = parameters->items;

	return parameters->count && first->place.count == 1 && first->stated.place.count == 1 &&
	       first->place.parts[0].source == PLACE_REGISTER &&
	       first->stated.place.parts[0].source == PLACE_REGISTER && is_contradicted(first);
}

static bool follows_convention(const struct dwarf_function *function,
			       const parameter_vector *parameters)
{
	if (function->is_clone)
		return false;
	if (function->may_lack_arguments)
		return keeps_prototype(function, parameters);
	return function->llvm_version || !has_other_convention(parameters);
}

/* LLVM's callers that can see that a parameter is unused leave whatever is there in its place. */
static void drop_unused(const struct dwarf_function *function, parameter_vector *parameters)
{
	struct storage unused = unused_storage(function, parameters);

	vector_for_each(parameter, parameters) {
		struct place used = parameter->place;
		bool is_any_used = false;

		for (struct place_part *part = used.parts; part < used.parts + used.count; part++) {
			if (is_unused(part, unused))
				part->source = PLACE_MISSING;
			is_any_used |= part->source != PLACE_MISSING;
		}
		/* A scalar is passed whole or not at all. */
		if (parameter->is_compound || !is_any_used)
			parameter->place = used;
	}
}

static void take_stated_place(const struct dwarf_function *function, struct parameter *parameter)
{
	struct place *place = &parameter->place;

	/* clang can forget to say that what it names is only the object's address. */
	if (place->count && place->is_indirect != parameter->stated.place.is_indirect)
		*place = (struct place){0};
	else
		*place = parameter->stated.place;
	/* If callers can be anywhere, a constant is what the function itself assigns. */
	for (unsigned int i = 0; !function->may_lack_arguments && i < place->count; i++) {
		if (!place_part_is_passed(&place->parts[i]))
			place->parts[i].source = PLACE_MISSING;
	}
}

void dwarf_settle_places(const struct dwarf_function *function, parameter_vector *parameters)
{
	bool is_standard = follows_convention(function, parameters);

	vector_for_each(parameter, parameters) {
		if (!is_standard || !parameter->place.count)
			take_stated_place(function, parameter);
	}
	if (function->omits_unused && !(is_standard && function->may_lack_arguments))
		drop_unused(function, parameters);
}

#endif
