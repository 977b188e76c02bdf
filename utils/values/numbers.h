/* Integers and floating-point numbers as text. Every one reads back as the same value. */
#pragma once

#include "utils/base/text.h"
#include "utils/values/types.h"

/* True if the type is an integer whose top bit is a sign. */
bool type_is_signed(const type_table *types, const struct type *type);
/* The value of an integer or a pointer of at most 8 bytes, given its bits. */
int64_t type_integer_value(const type_table *types, const struct type *type, uint64_t bits);

void print_hex(struct text *out, uint64_t value);
/* The type is an integer of 1 to 8 bytes. */
void print_integer(struct text *out, const type_table *types, const struct type *type,
		   uint64_t bits);
/* These take 16 bytes. */
void print_wide_integer(struct text *out, const uint8_t *bytes, bool is_signed);
void print_extended(struct text *out, const uint8_t *bytes);
void print_float(struct text *out, const uint8_t *bytes, size_t size);
