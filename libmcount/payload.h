/* The values of one call, on their way into the ring. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct payload;

/* Bytes past the first 65,535 of a payload are dropped. */
void payload_put(struct payload *payload, const void *bytes, size_t size);
