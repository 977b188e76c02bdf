/*
 * How the bytes of a value are to be shown. The types of one function are kept in a table, and name
 * each other by index. A type refers only to earlier ones, so there are no cycles.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "utils/base/vector.h"

/* No more of one value is captured; the rest is shown as `...`. */
#define TYPE_MAX_CAPTURED_SIZE 1024
#define TYPE_MAX_ELEMENTS 16

/* These numbers are stored in traces: add to the end only. */
enum type_kind {
	TYPE_OPAQUE, /* shown as its name, and unless its size is 0, `{...}` */
	TYPE_SIGNED,
	TYPE_UNSIGNED,
	TYPE_HEX,
	TYPE_OCTAL,
	TYPE_GUESS, /* an integer or an address, whichever it looks like */
	TYPE_BOOL,
	TYPE_CHAR,
	TYPE_FLOAT,    /* IEEE 754 */
	TYPE_EXTENDED, /* the x87's 80 bits */
	TYPE_COMPLEX,  /* two of `target` */
	TYPE_ENUM,     /* one of the constants, or else a `target` */
	TYPE_FLAGS,    /* several of them */
	TYPE_ADDRESS,
	TYPE_FUNCTION, /* an address that is expected to have a name */
	TYPE_STRING,
	TYPE_COUNTED, /* text whose two fields are an address and a length; `name` is a suffix */
	TYPE_BOUNDED, /* the same, but a zero byte may end it sooner */
	TYPE_FORMAT,  /* a string, and the variable arguments that it describes */
	TYPE_STRUCT,
	TYPE_ARRAY,      /* of `target` */
	TYPE_POINTER,    /* shown as `&` and its `target` */
	TYPE_INDIRECT,   /* a pointer that is shown as its `target` alone */
	TYPE_SHORT_TEXT, /* libc++'s string: inline text, or if its low bit is set a `target` */
	TYPE_KINDS,
};

struct type_field {
	char *name; /* empty for a base class or an anonymous member */
	uint32_t type;
	uint32_t bit_count; /* 0 unless it is a bit-field */
	uint64_t bit_offset;
};

/* A flag is set if the bits under `mask` equal `value`. */
struct type_constant {
	char *name;
	uint64_t value;
	uint64_t mask;
};

struct type {
	enum type_kind kind;
	uint32_t target;
	uint64_t size;
	char *name; /* never NULL in a table */
	VECTOR(struct type_field) fields;
	VECTOR(struct type_constant) constants;
};

typedef VECTOR(struct type) type_table;

void type_table_deinit(type_table *types);

/* Each returns the new type's index. The table takes over what the type owns. */
uint32_t type_table_add(type_table *types, struct type type);
uint32_t type_table_add_scalar(type_table *types, enum type_kind kind, uint64_t size);
uint32_t type_table_add_pointer(type_table *types, enum type_kind kind, uint32_t target);
/* A TYPE_COUNTED or TYPE_BOUNDED of two words. */
uint32_t type_table_add_text(type_table *types, enum type_kind kind, const char *suffix,
			     uint64_t address_offset, uint64_t length_offset);
/* libstdc++'s std::string. */
uint32_t type_table_add_std_string(type_table *types);
uint32_t type_table_add_libcxx_string(type_table *types);
/* A type without bytes, whose every value is shown as this word. */
uint32_t type_table_add_word(type_table *types, const char *word);

/* Both copy the name. */
void type_add_field(struct type *type, const char *name, uint32_t field_type, uint64_t bit_offset,
		    uint32_t bit_count);
void type_add_constant(struct type *type, const char *name, uint64_t value, uint64_t mask);

bool type_kind_has_target(enum type_kind kind);
bool type_kind_is_integer(enum type_kind kind);
bool type_kind_is_float(enum type_kind kind);
/* True if the value starts with an address. */
bool type_kind_is_pointer(enum type_kind kind);
