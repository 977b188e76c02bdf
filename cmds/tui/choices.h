/* The dialogs that change what is shown. */
#pragma once

#include "cmds/tui/browser.h"

void choose_fields(struct browser *browser);
void choose_thread(struct browser *browser);
void choose_filters(struct browser *browser);
/* Adds an option such as `-N` for the function. */
void filter_function(struct browser *browser, const char *option, uint32_t function);
