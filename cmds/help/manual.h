/* The forms of the manual. All are written from the command and option tables. */
#pragma once

#include "cmds/command_table.h"

/* `command` is NULL for ftr as a whole. */
typedef void manual_fn(struct text *out, const struct command *command);

manual_fn manual_usage;
manual_fn manual_text;
manual_fn manual_man_page;
manual_fn manual_bash_completion;
manual_fn manual_zsh_completion;

#define FTR_SUMMARY "trace the function calls of a program"
#define FTR_DESCRIPTION                                                                          \
	"ftr records the calls of a C, C++ or Rust program and shows them as trees, tables and " \
	"pictures. With no command it records the program and replays it.\n"                     \
	"Every command accepts every option, and uses those that apply to it."

/* Appends `ftr graph [OPTION...] [FUNC]`. */
void manual_synopsis(struct text *out, const struct command *command);
/* Appends `-F, --filter=FUNC`. */
void manual_option_spelling(struct text *out, const struct option_row *row);
/* Appends the row's help and its choices, as a sentence. */
void manual_option_meaning(struct text *out, const struct option_row *row);
/* True if the command lists an option of this name in a group before the row's own. */
bool manual_repeats_option(const struct command *command, const struct option_row *row);
