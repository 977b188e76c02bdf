/*
 * Counts the programs that were started but never found the session: static and setuid ones, and
 * those that cannot reach the runtime's file or the shared memory.
 */
#pragma once

/* This process is about to exec, or has failed to. */
void exec_ledger_starting(void);
void exec_ledger_failed(void);
/* This process has found the session. */
void exec_ledger_followed(void);
