#include "utils/values/layout.h"

#include "utils/base/bytes.h"

/* A signature is a list of records, so that a reader can skip those it does not know. */
enum record_tag {
	RECORD_SIZES = 1,
	RECORD_TYPE = 2,
	RECORD_ARGUMENT = 3,
	RECORD_RESULT = 4,
};

static void layout_deinit(struct layout *layout)
{
	vector_for_each(value, &layout->values)
		free(value->name);
	vector_deinit(&layout->values);
}

void signature_deinit(struct signature *signature)
{
	type_table_deinit(&signature->types);
	layout_deinit(&signature->entry);
	layout_deinit(&signature->exit);
}

/* Leaves the body empty for the next record. */
static void put_record(struct text *out, enum record_tag tag, struct text *body)
{
	put_varint(out, tag);
	put_blob(out, body->data, body->length);
	body->length = 0;
}

static void encode_type(const struct type *type, struct text *body)
{
	put_varint(body, type->kind);
	put_varint(body, type->size);
	put_varint(body, type->target);
	put_string(body, type->name);
	put_varint(body, type->fields.count);
	vector_for_each(field, &type->fields) {
		put_string(body, field->name);
		put_varint(body, field->type);
		put_varint(body, field->bit_offset);
		put_varint(body, field->bit_count);
	}
	put_varint(body, type->constants.count);
	vector_for_each(constant, &type->constants) {
		put_string(body, constant->name);
		put_varint(body, constant->value);
		put_varint(body, constant->mask);
	}
}

static void encode_values(const struct layout *layout, enum record_tag tag, struct text *out)
{
	AUTO_TEXT struct text body = {0};

	vector_for_each(value, &layout->values) {
		put_string(&body, value->name);
		put_varint(&body, value->type);
		put_varint(&body, value->number);
		put_varint(&body, value->offset);
		put_varint(&body, value->missing);
		put_varint(&body, value->needs);
		put_record(out, tag, &body);
	}
}

void signature_encode(const struct signature *signature, struct text *out)
{
	AUTO_TEXT struct text body = {0};

	put_varint(&body, signature->string_limit);
	put_varint(&body, signature->entry.fixed_size);
	put_varint(&body, signature->exit.fixed_size);
	put_record(out, RECORD_SIZES, &body);
	vector_for_each(type, &signature->types) {
		encode_type(type, &body);
		put_record(out, RECORD_TYPE, &body);
	}
	encode_values(&signature->entry, RECORD_ARGUMENT, out);
	encode_values(&signature->exit, RECORD_RESULT, out);
}

static uint64_t decode_below(struct bytes *body, uint64_t end)
{
	uint64_t number = bytes_varint(body);

	if (number >= end)
		body->failed = true;
	return number;
}

static void decode_type(type_table *types, struct bytes *body)
{
	uint64_t kind = bytes_varint(body);
	struct type type = {.kind = kind < TYPE_KINDS ? kind : TYPE_OPAQUE};

	type.size = bytes_varint(body);
	type.target =
		decode_below(body, type_kind_has_target(type.kind) ? types->count : UINT64_MAX);
	type.name = bytes_string(body);
	for (uint64_t left = bytes_varint(body); left && !body->failed; left--) {
		struct type_field *field = vector_add(&type.fields);

		field->name = bytes_string(body);
		field->type = decode_below(body, types->count);
		field->bit_offset = bytes_varint(body);
		field->bit_count = decode_below(body, UINT32_MAX);
	}
	for (uint64_t left = bytes_varint(body); left && !body->failed; left--) {
		struct type_constant *constant = vector_add(&type.constants);

		constant->name = bytes_string(body);
		constant->value = bytes_varint(body);
		constant->mask = bytes_varint(body);
	}
	if ((type.kind == TYPE_COUNTED || type.kind == TYPE_BOUNDED) && type.fields.count < 2)
		body->failed = true;
	type_table_add(types, type);
}

static void decode_value(struct layout *layout, const type_table *types, struct bytes *body)
{
	struct layout_value *value = vector_add(&layout->values);

	value->name = bytes_string(body);
	value->type = decode_below(body, types->count);
	value->number = decode_below(body, UINT32_MAX);
	value->offset = bytes_varint(body);
	value->missing = bytes_varint(body);
	value->needs = bytes_varint(body);
}

static void decode_record(struct signature *signature, uint64_t tag, struct bytes *body)
{
	switch (tag) {
	case RECORD_SIZES:
		signature->string_limit = decode_below(body, UINT16_MAX);
		signature->entry.fixed_size = bytes_varint(body);
		signature->exit.fixed_size = bytes_varint(body);
		break;
	case RECORD_TYPE:
		decode_type(&signature->types, body);
		break;
	case RECORD_ARGUMENT:
		decode_value(&signature->entry, &signature->types, body);
		break;
	case RECORD_RESULT:
		decode_value(&signature->exit, &signature->types, body);
		break;
	default:
		break;
	}
}

bool signature_decode(struct signature *signature, const uint8_t *data, size_t size)
{
	struct bytes bytes = bytes_of(data, size);

	*signature = (struct signature){0};
	while (bytes.left) {
		uint64_t tag = bytes_varint(&bytes);
		struct bytes body = bytes_blob(&bytes);

		decode_record(signature, tag, &body);
		if (bytes.failed || body.failed)
			return false;
	}
	return signature->entry.values.count || signature->exit.values.count;
}
