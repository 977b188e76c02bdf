#include "utils/values/numbers.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "utils/base/escape.h"

#define WIDE_EXPONENT_BIAS 16383
#define WIDE_EXPONENT_MASK 0x7fff

typedef unsigned __int128 uint128;

static int64_t sign_extend(uint64_t value, unsigned int bit_count)
{
	return (int64_t)(value << (64 - bit_count)) >> (64 - bit_count);
}

static bool has_constants(const struct type *type)
{
	return type->kind == TYPE_ENUM || type->kind == TYPE_FLAGS;
}

bool type_is_signed(const type_table *types, const struct type *type)
{
	if (has_constants(type))
		type = &types->items[type->target];
	return type->kind == TYPE_SIGNED || type->kind == TYPE_GUESS || type->kind == TYPE_CHAR;
}

int64_t type_integer_value(const type_table *types, const struct type *type, uint64_t bits)
{
	/* An int leaves the upper half of its register zero, so this is likely a negative one. */
	if (type->kind == TYPE_GUESS && bits >> 24 == 0xff)
		return (int32_t)bits;
	return type_is_signed(types, type) ? sign_extend(bits, 8 * type->size) : (int64_t)bits;
}

/* Replay prints millions of these, and printf would take most of its time. */
static ALWAYS_INLINE void print_digits(struct text *out, uint64_t value, unsigned int base)
{
	char digits[24];
	size_t start = sizeof(digits);

	do {
		digits[--start] = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	text_append(out, digits + start, sizeof(digits) - start);
}

static void print_signed(struct text *out, int64_t value)
{
	if (value < 0)
		text_putc(out, '-');
	print_digits(out, value < 0 ? -(uint64_t)value : (uint64_t)value, 10);
}

void print_hex(struct text *out, uint64_t value)
{
	if (value)
		text_puts(out, "0x");
	print_digits(out, value, 16);
}

static void print_char(struct text *out, uint64_t code, uint64_t size)
{
	char byte = (char)code;

	if (size > 1 && code >= 0x80) {
		text_printf(out, "U+%04" PRIX64, code);
		return;
	}
	text_putc(out, '\'');
	text_escape(out, &byte, 1, '\'');
	text_putc(out, '\'');
}

static void print_plain(struct text *out, enum type_kind kind, uint64_t size, uint64_t bits,
			int64_t value)
{
	switch (kind) {
	case TYPE_SIGNED:
		print_signed(out, value);
		break;
	case TYPE_GUESS:
		if (value >= -(int64_t)UINT32_MAX && value <= UINT32_MAX)
			print_signed(out, value);
		else
			print_hex(out, bits);
		break;
	case TYPE_HEX:
		print_hex(out, bits);
		break;
	case TYPE_OCTAL:
		if (bits)
			text_putc(out, '0');
		print_digits(out, bits, 8);
		break;
	case TYPE_CHAR:
		print_char(out, bits, size);
		break;
	default:
		if (kind == TYPE_BOOL && bits <= 1)
			text_puts(out, bits ? "true" : "false");
		else
			print_digits(out, bits, 10);
	}
}

static bool print_enumerator(struct text *out, const struct type *type, uint64_t bits)
{
	vector_for_each(constant, &type->constants) {
		if (constant->value == bits && (type->kind == TYPE_ENUM || !constant->mask)) {
			text_escape_string(out, constant->name);
			return true;
		}
	}
	return false;
}

static bool print_flags(struct text *out, const struct type *type, uint64_t bits)
{
	uint64_t named = 0;

	vector_for_each(flag, &type->constants) {
		if (!flag->mask || (flag->mask & named) || (bits & flag->mask) != flag->value)
			continue;
		if (named)
			text_putc(out, '|');
		text_escape_string(out, flag->name);
		named |= flag->mask;
	}
	if (named && (bits & ~named)) {
		text_putc(out, '|');
		print_hex(out, bits & ~named);
	}
	return named;
}

void print_integer(struct text *out, const type_table *types, const struct type *type,
		   uint64_t bits)
{
	enum type_kind kind = type->kind;

	if (has_constants(type)) {
		if (print_enumerator(out, type, bits))
			return;
		if (kind == TYPE_FLAGS && print_flags(out, type, bits))
			return;
		kind = types->items[type->target].kind;
	}
	print_plain(out, kind, type->size, bits, type_integer_value(types, type, bits));
}

void print_wide_integer(struct text *out, const uint8_t *bytes, bool is_signed)
{
	char digits[40];
	size_t start = sizeof(digits);
	uint128 value;

	memcpy(&value, bytes, sizeof(value));
	if (is_signed && value >> 127) {
		text_putc(out, '-');
		value = -value;
	}
	do {
		digits[--start] = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	text_append(out, digits + start, sizeof(digits) - start);
}

static long double read_back(const char *text, size_t size)
{
	if (size == sizeof(float))
		return strtof(text, NULL);
	return size == sizeof(double) ? strtod(text, NULL) : strtold(text, NULL);
}

/* Uses the fewest digits, from `digits` on, that give the value again in a type of this size. */
static void print_real(struct text *out, long double value, size_t size, int digits)
{
	char text[64];

	do {
		snprintf(text, sizeof(text), "%.*Lg", digits++, value);
	} while (digits <= DECIMAL_DIG && isfinite(value) && read_back(text, size) != value);
	text_puts(out, text);
	if (!text[strspn(text, "-0123456789")])
		text_puts(out, ".0");
}

/* For the formats with 15 bits of exponent. The mantissa's top bit is the one before the point. */
static long double wide_value(uint16_t sign_and_exponent, uint64_t mantissa)
{
	int exponent = sign_and_exponent & WIDE_EXPONENT_MASK;
	long double value = ldexpl(mantissa, MAX(exponent, 1) - WIDE_EXPONENT_BIAS - 63);

	if (exponent == WIDE_EXPONENT_MASK)
		value = mantissa << 1 ? NAN : INFINITY;
	return sign_and_exponent >> 15 ? -value : value;
}

void print_extended(struct text *out, const uint8_t *bytes)
{
	uint64_t mantissa;
	uint16_t exponent;

	memcpy(&mantissa, bytes, sizeof(mantissa));
	memcpy(&exponent, bytes + sizeof(mantissa), sizeof(exponent));
	print_real(out, wide_value(exponent, mantissa), sizeof(long double), LDBL_DIG);
}

/* No type that every compiler has can hold one, so most are written in hexadecimal. */
static void print_quadruple(struct text *out, const uint8_t *bytes)
{
	enum {
		ROUND_TRIP_DIGITS = 36
	};
	uint128 bits;

	memcpy(&bits, bytes, sizeof(bits));
	uint16_t top = bits >> 112;
	int exponent = top & WIDE_EXPONENT_MASK;
	uint128 fraction = bits << 16;
	uint64_t mantissa = (uint64_t)(exponent != 0) << 63 | (uint64_t)(fraction >> 65);

	if (!(fraction << 63) || exponent == WIDE_EXPONENT_MASK)
		print_real(out, wide_value(top, mantissa), sizeof(long double), ROUND_TRIP_DIGITS);
	else
		text_printf(out, "%s0x%d.%016" PRIx64 "%012" PRIx64 "p%+d", top >> 15 ? "-" : "",
			    exponent != 0, (uint64_t)(fraction >> 64), (uint64_t)fraction >> 16,
			    MAX(exponent, 1) - WIDE_EXPONENT_BIAS);
}

static long double half_value(uint16_t bits)
{
	int exponent = (bits >> 10) & 0x1f;
	int fraction = bits & 0x3ff;
	long double value = ldexpl(exponent ? fraction | 0x400 : fraction, MAX(exponent, 1) - 25);

	if (exponent == 0x1f)
		value = fraction ? NAN : INFINITY;
	return bits >> 15 ? -value : value;
}

void print_float(struct text *out, const uint8_t *bytes, size_t size)
{
	union {
		uint16_t half;
		float single;
		double twice;
	} value = {0};

	memcpy(&value, bytes, MIN(size, sizeof(value)));
	if (size == sizeof(value.half))
		print_real(out, half_value(value.half), sizeof(float), FLT_DIG);
	else if (size == sizeof(float))
		print_real(out, value.single, size, FLT_DIG);
	else if (size == sizeof(double))
		print_real(out, value.twice, size, DBL_DIG);
	else if (size == sizeof(uint128))
		print_quadruple(out, bytes);
	else
		text_putc(out, '?');
}
