#pragma once

#define FTR_VERSION "v0.1.0"

/* `v0.1.0 ( x86_64 dwarf ... )`, with the features built in. */
const char *version_string(void);
