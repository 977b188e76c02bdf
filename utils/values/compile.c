#include "utils/values/compile.h"

#include "arch/x86_64/convention.h"
#include "libmcount/capture_program.h"

/* A larger value on the stack is copied as memory, in one step. */
#define MAX_INLINE_SIZE 32
#define MAX_POINTER_DEPTH 3
/* Each costs the traced program a system call. */
#define MAX_FOLLOWED_POINTERS 64

struct compiler {
	struct signature *signature;
	struct text *program;
	unsigned int followed;
};

/* The way to some bytes: an offset in a place, and then an offset behind each of some pointers. */
struct route {
	const struct place *place;
	uint64_t offsets[MAX_POINTER_DEPTH + 1];
	unsigned int depth;
};

static void emit(struct compiler *compiler, enum capture_operation operation, unsigned int number,
		 size_t size, int64_t operand)
{
	struct capture_step step = {operation, number, size, (int32_t)operand};

	text_append(compiler->program, &step, sizeof(step));
}

/* Loads `size` bytes from `skip` bytes into the part, and keeps `kept` of them in the payload. */
static void emit_load(struct compiler *compiler, const struct place_part *part, uint64_t skip,
		      size_t width, size_t kept)
{
	int64_t offset = (int64_t)(part->offset + skip);

	switch (part->source) {
	case PLACE_REGISTER:
		emit(compiler, CAPTURE_REGISTER, part->number, kept, part->offset);
		break;
	case PLACE_VECTOR:
		emit(compiler, CAPTURE_VECTOR, part->number, kept, offset >= (int64_t)WORD_SIZE);
		break;
	case PLACE_EXTENDED:
		emit(compiler, CAPTURE_EXTENDED, part->number, kept, skip >= WORD_SIZE);
		break;
	case PLACE_STACK_ADDRESS:
		emit(compiler, CAPTURE_SLOT, 0, kept, part->offset);
		break;
	case PLACE_STACK:
		emit(compiler, CAPTURE_SLOT, 0, 0, 0);
		emit(compiler, CAPTURE_FETCH, width, kept, offset);
		break;
	case PLACE_MEMORY:
		emit(compiler, CAPTURE_REGISTER, part->number, 0, 0);
		emit(compiler, CAPTURE_FETCH, width, kept, offset);
		break;
	case PLACE_CODE_ADDRESS:
		emit(compiler, CAPTURE_SITE, 0, kept, part->offset);
		break;
	case PLACE_CONSTANT:
	case PLACE_MISSING:
		emit(compiler, CAPTURE_SHIFT_IN, 0, 0, part->offset >> 32);
		emit(compiler, CAPTURE_SHIFT_IN, 0, kept, part->offset);
		break;
	}
}

/* As a mask of missing bytes. */
static uint64_t byte_range(uint64_t start, uint64_t end)
{
	uint64_t before_end = end < 64 ? ~(ALL_MISSING << end) : ALL_MISSING;

	return (ALL_MISSING << MIN(start, 63)) & before_end;
}

/* Adds the value's bytes to the fixed part, and returns which of them are missing. */
static uint64_t emit_bytes(struct compiler *compiler, const struct place *place, uint64_t size,
			   struct layout *layout)
{
	uint64_t missing = 0;
	uint64_t done = 0;

	size = MIN(size, TYPE_MAX_CAPTURED_SIZE);
	for (const struct place_part *part = place->parts; part < place->parts + place->count;
	     part++) {
		uint64_t part_size = MIN(part->size, size - done);

		for (uint64_t skip = 0; skip < part_size; skip += WORD_SIZE) {
			size_t count = MIN(WORD_SIZE, part_size - skip);

			emit_load(compiler, part, skip, count, count);
		}
		if (part->source == PLACE_MISSING)
			missing |= byte_range(done, done + part_size);
		done += part_size;
	}
	layout->fixed_size += done;
	if (missing == byte_range(0, done) && size)
		return ALL_MISSING;
	return done < size ? missing | byte_range(done, UINT64_MAX) : missing;
}

static bool is_memory(const struct place_part *part)
{
	return part->source == PLACE_STACK || part->source == PLACE_MEMORY;
}

/* Loads the word at the route's end. False if it was not captured. */
static bool emit_route(struct compiler *compiler, struct route route)
{
	const struct place_part *part = route.place->parts;
	const struct place_part *end = part + route.place->count;
	uint64_t skip = route.offsets[0];

	for (; part < end && skip >= part->size; part++)
		skip -= part->size;
	if (part == end || part->source == PLACE_MISSING || part->size - skip < WORD_SIZE ||
	    (skip % WORD_SIZE && !is_memory(part)))
		return false;
	emit_load(compiler, part, skip, WORD_SIZE, 0);
	for (unsigned int i = 1; i <= route.depth; i++)
		emit(compiler, CAPTURE_FETCH, WORD_SIZE, 0, (int64_t)route.offsets[i]);
	return true;
}

static struct route route_plus(struct route route, uint64_t offset)
{
	route.offsets[route.depth] += offset;
	return route;
}

static void emit_note(struct compiler *compiler, struct route route,
		      enum capture_operation operation, unsigned int number, size_t size)
{
	if (compiler->followed++ < MAX_FOLLOWED_POINTERS && emit_route(compiler, route))
		emit(compiler, operation, number, size, 0);
}

/* One byte more than is shown tells a string that was cut from one that just fits. */
static size_t string_size(const struct compiler *compiler)
{
	return compiler->signature->string_limit + 1;
}

static void follow_counted(struct compiler *compiler, const struct type *type, struct route route)
{
	const struct type_field *fields = type->fields.items;

	if (!emit_route(compiler, route_plus(route, fields[1].bit_offset / 8)))
		return;
	emit(compiler, CAPTURE_LENGTH, 0, 0, 0);
	emit_note(compiler, route_plus(route, fields[0].bit_offset / 8),
		  type->kind == TYPE_COUNTED ? CAPTURE_COUNTED : CAPTURE_BOUNDED, 0,
		  string_size(compiler));
}

/* Emits the notes for what the value points to. `is_whole` is false for a part of a value. */
static void follow(struct compiler *compiler, uint32_t index, struct route route, bool is_whole)
{
	const struct type *types = compiler->signature->types.items;
	const struct type *type = &types[index];
	uint64_t target_size = types[type->target].size;

	if (route.offsets[route.depth] >= TYPE_MAX_CAPTURED_SIZE)
		return;
	switch (type->kind) {
	case TYPE_ADDRESS:
		if (is_whole)
			emit_note(compiler, route, CAPTURE_SYMBOL, false, 0);
		break;
	case TYPE_FUNCTION:
		emit_note(compiler, route, CAPTURE_SYMBOL, true, 0);
		break;
	case TYPE_STRING:
	case TYPE_FORMAT:
		emit_note(compiler, route, CAPTURE_STRING, 0, string_size(compiler));
		break;
	case TYPE_COUNTED:
	case TYPE_BOUNDED:
		follow_counted(compiler, type, route);
		break;
	case TYPE_SHORT_TEXT:
		follow(compiler, type->target, route, false);
		break;
	case TYPE_STRUCT:
		vector_for_each(field, &type->fields)
			follow(compiler, field->type, route_plus(route, field->bit_offset / 8),
			       false);
		break;
	case TYPE_ARRAY:
		for (uint64_t i = 0; i < TYPE_MAX_ELEMENTS && i * target_size < type->size; i++)
			follow(compiler, type->target, route_plus(route, i * target_size), false);
		break;
	case TYPE_POINTER:
	case TYPE_INDIRECT:
		if (route.depth == MAX_POINTER_DEPTH)
			break;
		emit_note(compiler, route, CAPTURE_MEMORY, 0,
			  MIN(target_size, TYPE_MAX_CAPTURED_SIZE));
		route.offsets[++route.depth] = 0;
		follow(compiler, type->target, route, is_whole);
		break;
	default:
		break;
	}
}

/* Gives an indirect value the type of a pointer, which is what its place holds. */
static void make_direct(struct call_value *value, type_table *types)
{
	const struct type *type = &types->items[value->type];
	struct place *place = &value->place;

	/* There is nothing to show, and callers may not even pass its address. */
	if (type->kind == TYPE_STRUCT && !type->fields.count)
		*place = (struct place){0};
	if (!place->is_indirect && place->count == 1 && place->parts[0].source == PLACE_STACK &&
	    place->parts[0].size > MAX_INLINE_SIZE) {
		place->parts[0].source = PLACE_STACK_ADDRESS;
		place->parts[0].size = WORD_SIZE;
		place->is_indirect = true;
	}
	if (place->is_indirect)
		value->type = type_table_add_pointer(types, TYPE_INDIRECT, value->type);
}

static void emit_notes(struct compiler *compiler, const struct call_value *value)
{
	struct route route = {.place = &value->place};

	follow(compiler, value->type, route, true);
	if (compiler->signature->types.items[value->type].kind == TYPE_FORMAT)
		emit_note(compiler, route,
			  value->is_scan_format ? CAPTURE_SCAN_FORMAT : CAPTURE_FORMAT,
			  value->number, string_size(compiler));
}

void compile_values(call_value_vector *values, struct signature *signature, struct layout *layout,
		    struct text *program)
{
	struct compiler compiler = {.signature = signature, .program = program};

	vector_for_each(value, values) {
		make_direct(value, &signature->types);

		struct layout_value placed = {
			.name = xstrdup(value->name),
			.type = value->type,
			.number = value->number,
			.offset = layout->fixed_size,
			.needs = value->needs,
		};
		placed.missing = emit_bytes(&compiler, &value->place,
					    signature->types.items[value->type].size, layout);
		vector_push(&layout->values, placed);
	}
	/* An event without a payload has no values, so even empty structs need one byte. */
	if (values->count && !layout->fixed_size) {
		emit(&compiler, CAPTURE_SHIFT_IN, 0, 1, 0);
		layout->fixed_size = 1;
	}
	vector_for_each(value, values)
		emit_notes(&compiler, value);
}
