/*
 * The runtime marks its system calls, so that -k does not show them as the program's. The mark is
 * the upper half of an argument, where the kernel does not look: the sixth if the call has fewer,
 * or else one of type int.
 */
#pragma once

#include <stdint.h>

#define OWN_SYSCALL_MARK(number) ((UINT64_C(0x66740000) + (number)) << 32)
