/* Small questions about debugging entries. Damaged DWARF gets an empty answer. */
#pragma once

#ifdef HAVE_LIBDW

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

/* Types may refer to themselves in damaged DWARF, so every walk stops here. */
#define DIE_MAX_DEPTH 16

#define die_for_each_child(child, parent)                                                    \
	for (Dwarf_Die child##_, *child = dwarf_child(parent, &child##_) ? NULL : &child##_; \
	     child; child = dwarf_siblingof(child, child) ? NULL : child)

/* These look through to the entry's declaration or abstract origin. The name is never NULL. */
const char *die_name(Dwarf_Die *die);
bool die_flag(Dwarf_Die *die, unsigned int attribute);
uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t otherwise);
/* The entry's type without typedefs and qualifiers. False for void. */
bool die_type(Dwarf_Die *die, Dwarf_Die *type);
/* The entry at the end of its chain of abstract origins, which may be itself. */
Dwarf_Die die_origin(Dwarf_Die *die);

/* 0 if it is not known. */
uint64_t die_type_size(Dwarf_Die *type);
/* The number of elements in one dimension of an array, or 0. */
uint64_t die_range_count(Dwarf_Die *range);
bool die_is_record(Dwarf_Die *type);
bool die_is_reference(Dwarf_Die *type);
/* True for the x87's format, or a complex number made of it. */
bool die_is_extended_float(Dwarf_Die *type);

struct die_member {
	Dwarf_Die type;
	uint64_t bit_offset;
	uint32_t bit_count; /* 0 unless it is a bit-field */
};

/* False unless this child of a record is a field or base class at a fixed place in it. */
bool die_member(Dwarf_Die *child, struct die_member *member);

#endif
