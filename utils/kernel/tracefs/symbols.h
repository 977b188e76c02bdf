/* Tells libtraceevent what the addresses in records mean. What cannot be read stays a number. */
#pragma once

#include <tracefs.h>

void load_kernel_symbols(struct tep_handle *tep);
void load_kernel_strings(struct tep_handle *tep);
