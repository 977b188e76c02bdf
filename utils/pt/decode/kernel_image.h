/* The running kernel's code, from the files `kcore` and `kallsyms` in /proc. */
#pragma once

#include "utils/pt/decode/image.h"

/* Says what keeps ftr from reading them. */
MUST_CHECK struct error *kernel_image_check(const char *root);
/* Like image_open_file. */
void kernel_image_open(struct code_image *image, const char *root);
