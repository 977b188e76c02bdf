/* The descriptors that ftr was given are the program's, and ftr must not keep them open for it. */
#pragma once

#include <stdbool.h>

/*
 * Points ftr's inherited pipes and sockets at /dev/null, so that their other ends notice when the
 * program closes them. stderr stays; with `only_stdin`, so does all that ftr may write to later.
 */
void release_inherited_pipes(bool only_stdin);

void close_all_descriptors_but(int kept);
