#pragma once

#include <stdbool.h>

/* Once, before the program has threads. False if libc cannot be changed, which is counted. */
bool replace_exec_functions(void);
/* Makes the exec that the program is about to. If that fails, so will the program's own. */
void follow_inline_exec(const char *path, char *const argv[], char *const envp[]);
