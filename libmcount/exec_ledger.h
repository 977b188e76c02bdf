/*
 * Tells the recorder of the programs that begin and the processes that end, so that it can wait for
 * the ones that will find the session, and count the others.
 */
#pragma once

#include <stdbool.h>

/* This process is about to exec, with the runtime or without, or has failed to. */
void exec_ledger_starting(bool with_runtime);
void exec_ledger_failed(bool with_runtime);
/* This process has found the session. */
void exec_ledger_followed(void);
void exec_ledger_exiting(void);
