/*
 * What the recorder tells the runtime to copy at a function's entry or exit, and the form in which
 * it is copied. Programs live only as long as a recording; payloads are stored in traces, so their
 * numbers never change (doc/format-values.md).
 *
 * A payload is a fixed part, the bytes of the values themselves, and then any number of notes: the
 * memory that they point to, symbols and variable arguments.
 */
#pragma once

#include <stdint.h>

/* A program is an array of steps for a machine that holds two numbers, `word` and `length`. */
enum capture_operation {
	/* These set `word`, and then add its low `size` bytes to the fixed part. */
	CAPTURE_REGISTER, /* general register `number`, plus `operand` */
	CAPTURE_VECTOR,   /* half `operand` of vector register `number` */
	CAPTURE_EXTENDED, /* half `operand` of extended floating-point register `number` */
	CAPTURE_SLOT,     /* the address of the return address, plus `operand` */
	CAPTURE_SITE,     /* the place in the function where the hook was called, plus `operand` */
	CAPTURE_FETCH,    /* the `number` bytes at `word + operand`, or 0 if they cannot be read */
	CAPTURE_ADD,      /* `word + operand` */
	CAPTURE_SHIFT_IN, /* `word << 32 | operand` */

	CAPTURE_LENGTH, /* sets `length` to `word` */

	/* These add notes about the address in `word`, with at most `size` bytes of memory. */
	CAPTURE_MEMORY,
	CAPTURE_COUNTED, /* `length` bytes */
	CAPTURE_STRING,  /* through the first zero byte */
	CAPTURE_BOUNDED, /* whichever of those two is less */
	CAPTURE_SYMBOL,  /* `number` is 1 to search every loaded file */
	CAPTURE_FORMAT,  /* a printf format's arguments, which follow `number` integer arguments */
	CAPTURE_SCAN_FORMAT, /* the same for scanf */
};

struct __attribute__((packed, may_alias)) capture_step {
	uint8_t operation;
	uint8_t number;
	uint16_t size;
	int32_t operand;
};

enum note_tag {
	NOTE_MEMORY = 1,   /* an address, and the bytes there */
	NOTE_SYMBOL = 2,   /* an address, and the 32-bit id of the symbol there */
	NOTE_VARIADIC = 3, /* an enum variadic_kind in one byte, and the value */
};

struct __attribute__((packed)) note_header {
	uint8_t tag;
	uint16_t size; /* of what follows */
};

enum variadic_kind {
	VARIADIC_SIGNED = 'd',
	VARIADIC_UNSIGNED = 'u',
	VARIADIC_HEX = 'x',
	VARIADIC_OCTAL = 'o',
	VARIADIC_CHAR = 'c',
	VARIADIC_POINTER = 'p',
	VARIADIC_STRING = 's', /* the address, and the most bytes that the call may read */
	VARIADIC_DOUBLE = 'f',
	VARIADIC_LONG_DOUBLE = 'L',
	VARIADIC_MORE = '.', /* no value: the remaining arguments are not known */
};
