/* Finds the program and the runtime, and checks that one can be loaded into the other. */
#pragma once

#include <stdbool.h>

#include "utils/base/error.h"

/* As a shell would. NULL if it is not there; else the caller frees it. */
char *search_path(const char *name);
/* On PATH or in the current folder. The caller frees the path. */
MUST_CHECK struct error *find_program(const char *name, char **path);
/* Refuses a static program, or one for another CPU. */
MUST_CHECK struct error *check_program(const char *path);
/* False if the program, or a script's interpreter, must run without the runtime. */
bool takes_runtime(const char *path);

/* A file that comes with ftr: in `folder`, or if that is NULL, beside ftr or as installed. */
MUST_CHECK struct error *find_own_file(const char *name, const char *folder, char **path);
