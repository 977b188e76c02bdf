#include "utils/values/signature.h"

#include "libmcount/capture_program.h"
#include "utils/values/numbers.h"
#include "utils/values/snapshot.h"

struct signature *signature_create(const uint8_t *bytes, size_t size)
{
	struct signature *signature = xcalloc(1, sizeof(*signature));

	if (signature_decode(signature, bytes, size))
		return signature;
	signature_destroy(signature);
	return NULL;
}

void signature_destroy(struct signature *signature)
{
	if (signature)
		signature_deinit(signature);
	free(signature);
}

static bool integer_value(const struct signature *signature, const struct snapshot *snapshot,
			  const struct layout_value *argument, struct integer_argument *integer)
{
	const struct type *type = &signature->types.items[argument->type];
	struct image image = snapshot_value(snapshot, argument);
	uint8_t behind[sizeof(uint64_t)];
	uint64_t bits;

	if (type->kind == TYPE_INDIRECT) {
		if (!image_number(image, sizeof(bits), &bits))
			return false;
		type = &signature->types.items[type->target];
		image = (struct image){behind,
				       snapshot_read(snapshot, bits, behind, sizeof(behind)), 0};
	}
	if (type->kind == TYPE_COUNTED || type->kind == TYPE_BOUNDED) {
		image = image_from(image, type->fields.items[0].bit_offset / 8);
		type = &signature->types.items[type->fields.items[0].type];
	}
	if (!type_kind_is_integer(type->kind) && !type_kind_is_pointer(type->kind))
		return false;
	if (!image_number(image, type->size, &bits))
		return false;
	integer->value = type_integer_value(&signature->types, type, bits);
	integer->is_unsigned =
		type->size == sizeof(bits) && !type_is_signed(&signature->types, type);
	return true;
}

static const struct layout_value *find_argument(const struct signature *signature,
						unsigned int number)
{
	if (!signature || !number)
		return NULL;
	vector_for_each(argument, &signature->entry.values) {
		if (argument->number == number)
			return argument;
	}
	return NULL;
}

bool signature_has_argument(const struct signature *signature, unsigned int number)
{
	const struct layout_value *argument = find_argument(signature, number);

	return argument && argument->missing != ALL_MISSING;
}

bool signature_integer_argument(const struct signature *signature, const struct event *entry,
				unsigned int number, struct integer_argument *integer)
{
	const struct layout_value *argument = find_argument(signature, number);

	if (!argument)
		return false;

	struct snapshot snapshot =
		snapshot_of(&signature->entry, entry->payload, entry->payload_size);

	return integer_value(signature, &snapshot, argument, integer);
}

bool signature_has_symbols(const struct signature *signature)
{
	if (!signature)
		return false;
	vector_for_each(type, &signature->types) {
		if (type->kind == TYPE_ADDRESS || type->kind == TYPE_FUNCTION)
			return true;
	}
	return false;
}

void signature_map_symbols(const struct signature *signature, enum event_kind kind,
			   uint8_t *payload, size_t size, symbol_map_fn *map, void *context)
{
	const struct layout *layout = kind == EVENT_ENTRY ? &signature->entry : &signature->exit;

	if (size <= layout->fixed_size)
		return;

	struct bytes notes = snapshot_of(layout, payload, size).notes;
	struct bytes body;

	while (snapshot_next_note(&notes, NOTE_SYMBOL, &body)) {
		uint32_t id;

		bytes_take(&body, sizeof(uint64_t));
		if (body.left < sizeof(id))
			continue;
		memcpy(&id, body.next, sizeof(id));
		id = map(context, id);
		memcpy(payload + (body.next - payload), &id, sizeof(id));
	}
}
