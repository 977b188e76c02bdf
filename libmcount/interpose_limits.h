#pragma once

#include <stdbool.h>
#include <sys/resource.h>

/* Leaves just the limit on addresses that the program has set. False if that changes nothing. */
bool withdraw_address_allowance(struct rlimit *old);
void restore_address_allowance(const struct rlimit *old);
