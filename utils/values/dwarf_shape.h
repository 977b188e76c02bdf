/* What the calling convention needs to know about a type that DWARF describes. */
#pragma once

#ifdef HAVE_LIBDW

#include "arch/x86_64/convention.h"
#include "utils/values/dwarf_query.h"

struct shape dwarf_shape(Dwarf_Die *type);
/* Rust promises no convention. This knows what rustc has always done, and the rest is unknown. */
struct shape dwarf_rust_shape(Dwarf_Die *type);

#endif
