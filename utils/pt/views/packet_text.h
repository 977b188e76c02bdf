#pragma once

#include <intel-pt.h>

#include "utils/base/text.h"

/* Appends the name that Intel's manual gives the packet, and its fields. */
void packet_describe(const struct pt_packet *packet, struct text *out);
