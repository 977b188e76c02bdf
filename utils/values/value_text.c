#include "utils/values/value_text.h"

#include "arch/place.h"
#include "libmcount/capture_program.h"
#include "utils/base/escape.h"
#include "utils/values/numbers.h"
#include "utils/values/snapshot.h"

/* Bounds on one event, whatever its signature claims. */
#define MAX_DEPTH 24
#define MAX_VALUES 4096
#define MAX_OUTPUT ((size_t)1 << 20)

#define MISSING_TEXT "<optimized out>"

/* The printing of one event. */
struct printing {
	struct value_style *style;
	const struct signature *signature;
	struct snapshot snapshot;
	struct text *out;
	size_t start;
	unsigned int depth;
	unsigned int value_count;
};

static void print_value(struct printing *printing, const struct type *type, struct image image);
static void print_scalar(struct printing *printing, const struct type *type, struct image image);

static const struct type *type_at(const struct printing *printing, uint32_t index)
{
	return &printing->signature->types.items[index];
}

static bool is_exhausted(const struct printing *printing)
{
	return printing->value_count > MAX_VALUES ||
	       printing->out->length - printing->start > MAX_OUTPUT;
}

static void print_name(struct text *out, const char *name)
{
	if (name)
		text_escape_string(out, name);
}

static void print_label(struct text *out, const char *name)
{
	if (!name[0])
		return;
	print_name(out, name);
	text_putc(out, '=');
}

static void print_address(struct printing *printing, uint64_t address)
{
	const struct trace *trace = printing->style->trace;
	uint32_t id;

	if (!address)
		text_puts(printing->out, "NULL");
	else if (snapshot_symbol(&printing->snapshot, address, &id) && id < trace->functions.count)
		text_printf(printing->out, "&%s", trace->functions.items[id].name);
	else
		print_hex(printing->out, address);
}

/* The length of the text without the UTF-8 character that the cut has split, if any. */
static size_t whole_characters(const char *text, size_t length)
{
	for (size_t back = 1; back <= 3 && back <= length; back++) {
		uint8_t byte = text[length - back];

		if (byte < 0x80)
			break;
		if (byte >= 0xc0) {
			size_t needed = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2;

			return needed > back ? length - back : length;
		}
	}
	return length;
}

static void print_quoted(struct text *out, const char *text, size_t length, const char *suffix,
			 bool is_cut)
{
	text_putc(out, '"');
	text_escape(out, text, is_cut ? whole_characters(text, length) : length, '"');
	text_putc(out, '"');
	print_name(out, suffix);
	if (is_cut)
		text_puts(out, "...");
}

/* Text of at most `bound` bytes. What ran into memory that could not be read is not text. */
static void print_text(struct printing *printing, uint64_t address, uint64_t bound,
		       bool stop_at_zero, const char *suffix)
{
	const struct snapshot *snapshot = &printing->snapshot;
	size_t limit = printing->signature->string_limit;
	size_t wanted = MIN(bound, limit + 1);
	char *text = text_reserve(&printing->style->scratch, wanted);
	size_t length = snapshot_read(snapshot, address, text, wanted);
	const char *zero = stop_at_zero ? memchr(text, 0, length) : NULL;
	bool is_payload_full = snapshot->fixed.left + snapshot->notes.left == UINT16_MAX;

	if (!zero && length < wanted && !(length && is_payload_full)) {
		print_address(printing, address);
		return;
	}
	bool is_cut = !zero && MIN(length, limit) < bound;
	print_quoted(printing->out, text, zero ? (size_t)(zero - text) : MIN(length, limit), suffix,
		     is_cut);
}

static void print_absent(struct printing *printing, struct image image)
{
	text_puts(printing->out, image.missing ? MISSING_TEXT : "...");
}

static void print_counted(struct printing *printing, const struct type *type, struct image image)
{
	const struct type_field *fields = type->fields.items;
	uint64_t address;
	uint64_t length;

	ASSUME(fields);
	if (!image_number(image_from(image, fields[0].bit_offset / 8), WORD_SIZE, &address) ||
	    !image_number(image_from(image, fields[1].bit_offset / 8), WORD_SIZE, &length))
		print_absent(printing, image);
	else if (!address && !type->name[0])
		print_address(printing, address);
	else
		print_text(printing, address, length, type->kind == TYPE_BOUNDED, type->name);
}

static void print_short_text(struct printing *printing, const struct type *type, struct image image)
{
	size_t length = image.size ? image.bytes[0] / 2 : 0;

	if (image.size && image.bytes[0] % 2) {
		print_value(printing, type_at(printing, type->target), image);
	} else if (length >= MIN(image.size, type->size) || image_is_missing(image, length + 1)) {
		print_absent(printing, image);
	} else {
		size_t shown = MIN(length, printing->signature->string_limit);

		print_quoted(printing->out, (const char *)image.bytes + 1, shown, "s",
			     shown < length);
	}
}

static void print_variadic(struct printing *printing, struct bytes note)
{
	static const uint8_t kinds[UINT8_MAX + 1] = {
		[VARIADIC_SIGNED] = TYPE_SIGNED, [VARIADIC_UNSIGNED] = TYPE_UNSIGNED,
		[VARIADIC_HEX] = TYPE_HEX,       [VARIADIC_OCTAL] = TYPE_OCTAL,
		[VARIADIC_CHAR] = TYPE_CHAR,     [VARIADIC_POINTER] = TYPE_ADDRESS,
		[VARIADIC_DOUBLE] = TYPE_FLOAT,  [VARIADIC_LONG_DOUBLE] = TYPE_EXTENDED,
	};
	uint8_t kind = bytes_u8(&note);
	struct type type = {.kind = kinds[kind], .size = note.left};

	if (kind == VARIADIC_STRING && note.left == 2 * WORD_SIZE) {
		uint64_t address = bytes_fixed(&note, WORD_SIZE);

		print_text(printing, address, bytes_fixed(&note, WORD_SIZE), true, "");
	} else if (type.kind != TYPE_OPAQUE) {
		print_scalar(printing, &type, (struct image){note.next, note.left, 0});
	} else {
		text_puts(printing->out, "...");
	}
}

static void print_variable_arguments(struct printing *printing)
{
	struct bytes notes = printing->snapshot.notes;
	struct bytes note;

	while (!is_exhausted(printing) && snapshot_next_note(&notes, NOTE_VARIADIC, &note)) {
		text_puts(printing->out, ", ");
		print_variadic(printing, note);
	}
}

static void print_target(struct printing *printing, const struct type *pointer, uint64_t address)
{
	const struct type *target = type_at(printing, pointer->target);
	uint8_t bytes[TYPE_MAX_CAPTURED_SIZE];
	size_t size = MIN(target->size, sizeof(bytes));

	if (!address || snapshot_read(&printing->snapshot, address, bytes, size) < size) {
		print_address(printing, address);
		return;
	}
	if (pointer->kind == TYPE_POINTER)
		text_putc(printing->out, '&');
	print_value(printing, target, (struct image){bytes, size, 0});
}

static void print_pointer(struct printing *printing, const struct type *type, uint64_t address)
{
	if (type_kind_has_target(type->kind))
		print_target(printing, type, address);
	else if (type->kind == TYPE_STRING || type->kind == TYPE_FORMAT)
		print_text(printing, address, UINT64_MAX, true, "");
	else
		print_address(printing, address);
	if (type->kind == TYPE_FORMAT)
		print_variable_arguments(printing);
}

static void print_bit_field(struct printing *printing, const struct type_field *field,
			    struct image image)
{
	const struct type *type = type_at(printing, field->type);
	unsigned int shift = field->bit_offset % 8;
	size_t size = ((size_t)shift + field->bit_count + 7) / 8;
	unsigned __int128 bits = 0;

	if (size > sizeof(bits) || size > image.size || image_is_missing(image, size)) {
		print_absent(printing, image);
		return;
	}
	memcpy(&bits, image.bytes, size);
	bits <<= 128 - shift - field->bit_count;
	if (type_is_signed(&printing->signature->types, type))
		bits = (__int128)bits >> (128 - field->bit_count);
	else
		bits >>= 128 - field->bit_count;
	print_value(printing, type, (struct image){(const uint8_t *)&bits, sizeof(bits), 0});
}

static void print_struct(struct printing *printing, const struct type *type, struct image image)
{
	print_name(printing->out, type->name);
	text_putc(printing->out, '{');
	vector_for_each(field, &type->fields) {
		struct image inside = image_from(image, field->bit_offset / 8);
		const struct type *field_type = type_at(printing, field->type);

		if (field != type->fields.items)
			text_puts(printing->out, ", ");
		if (is_exhausted(printing) ||
		    (!inside.size && !inside.missing && field_type->size)) {
			text_puts(printing->out, "...");
			break;
		}
		print_label(printing->out, field->name);
		if (field->bit_count)
			print_bit_field(printing, field, inside);
		else
			print_value(printing, field_type, inside);
	}
	text_putc(printing->out, '}');
}

static void print_char_array(struct printing *printing, uint64_t size, struct image image)
{
	const char *text = (const char *)image.bytes;
	size_t shown = MIN(MIN(size, image.size), printing->signature->string_limit);
	size_t length = shown ? strnlen(text, shown) : 0;
	bool is_cut = length < size && (length == image.size || text[length]);

	print_quoted(printing->out, text, length, "", is_cut);
}

static void print_array(struct printing *printing, const struct type *type, struct image image)
{
	const struct type *element = type_at(printing, type->target);
	uint64_t count = element->size ? type->size / element->size : 0;

	if (element->kind == TYPE_CHAR && element->size == 1 && !image_is_missing(image, count)) {
		print_char_array(printing, count, image);
		return;
	}
	text_putc(printing->out, '[');
	for (uint64_t i = 0; i < count; i++, image = image_from(image, element->size)) {
		if (i)
			text_puts(printing->out, ", ");
		if (i == TYPE_MAX_ELEMENTS || is_exhausted(printing) ||
		    (!image.size && !image.missing)) {
			text_puts(printing->out, "...");
			break;
		}
		print_value(printing, element, image);
	}
	text_putc(printing->out, ']');
}

static void print_complex(struct printing *printing, const struct type *type, struct image image)
{
	const struct type *part = type_at(printing, type->target);
	struct text *out = printing->out;

	print_value(printing, part, image);
	size_t plus = out->length;
	text_putc(out, '+');
	print_value(printing, part, image_from(image, part->size));
	if (out->data[plus + 1] == '-')
		memmove(out->data + plus, out->data + plus + 1, --out->length - plus);
	text_putc(out, 'i');
}

static void print_scalar(struct printing *printing, const struct type *type, struct image image)
{
	enum {
		EXTENDED_SIZE = 10
	};
	const type_table *types = &printing->signature->types;
	uint64_t size = type->kind == TYPE_EXTENDED ? EXTENDED_SIZE : type->size;
	uint64_t bits;

	if (size > image.size || !size || image_is_missing(image, size))
		print_absent(printing, image);
	else if (type->kind == TYPE_EXTENDED)
		print_extended(printing->out, image.bytes);
	else if (type->kind == TYPE_FLOAT)
		print_float(printing->out, image.bytes, size);
	else if (size == 2 * WORD_SIZE)
		print_wide_integer(printing->out, image.bytes, type_is_signed(types, type));
	else if (!image_number(image, size, &bits))
		text_putc(printing->out, '?');
	else if (type_kind_is_pointer(type->kind))
		print_pointer(printing, type, bits);
	else
		print_integer(printing->out, types, type, bits);
}

static void print_by_kind(struct printing *printing, const struct type *type, struct image image)
{
	switch (type->kind) {
	case TYPE_OPAQUE:
		print_name(printing->out, type->name);
		text_puts(printing->out, type->size ? "{...}" : "");
		break;
	case TYPE_SHORT_TEXT:
		print_short_text(printing, type, image);
		break;
	case TYPE_STRUCT:
		print_struct(printing, type, image);
		break;
	case TYPE_ARRAY:
		print_array(printing, type, image);
		break;
	case TYPE_COMPLEX:
		print_complex(printing, type, image);
		break;
	case TYPE_COUNTED:
	case TYPE_BOUNDED:
		print_counted(printing, type, image);
		break;
	default:
		print_scalar(printing, type, image);
	}
}

static void print_value(struct printing *printing, const struct type *type, struct image image)
{
	printing->value_count++;
	printing->depth++;
	if (printing->depth > MAX_DEPTH || is_exhausted(printing))
		text_puts(printing->out, "...");
	else if (image.missing == ALL_MISSING && type->size &&
		 (type->kind != TYPE_STRUCT || type->fields.count))
		text_puts(printing->out, MISSING_TEXT);
	else
		print_by_kind(printing, type, image);
	printing->depth--;
}

static bool is_shown(const struct printing *printing, const struct layout *layout,
		     const struct layout_value *value)
{
	uint64_t bits;

	if (!value->needs || value == layout->values.items)
		return true;
	return image_number(snapshot_value(&printing->snapshot, value - 1),
			    type_at(printing, value[-1].type)->size, &bits) &&
	       (bits & value->needs);
}

bool print_values(struct value_style *style, const struct signature *signature,
		  const struct event *event, struct text *out)
{
	const struct layout *layout =
		event->kind == EVENT_ENTRY ? &signature->entry : &signature->exit;
	struct printing printing = {
		.style = style,
		.signature = signature,
		.snapshot = snapshot_of(layout, event->payload, event->payload_size),
		.out = out,
		.start = out->length,
	};
	vector_for_each(value, &layout->values) {
		if (is_exhausted(&printing) || !is_shown(&printing, layout, value))
			continue;
		if (value != layout->values.items)
			text_puts(out, ", ");
		if (style->with_names)
			print_label(out, value->name);
		print_value(&printing, type_at(&printing, value->type),
			    snapshot_value(&printing.snapshot, value));
	}
	return layout->values.count;
}
