/* $PAGER, or less. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* All zeros is a pager that is not running. */
struct pager {
	pid_t pid;
	int fd; /* its input */
	struct sigaction old_interrupt;
};

/* False if the user wants no pager or it cannot be started. */
bool pager_start(struct pager *pager);
/* Ends its input, and waits until the user leaves it. */
void pager_finish(struct pager *pager);
