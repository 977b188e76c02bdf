#pragma once

#include "cmds/tui/browser.h"

/* Moves to the function's row, if it has one. */
void report_view_select(struct pane *pane, uint32_t function);
