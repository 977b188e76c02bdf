/* The one command table. Dispatch, help, man pages and shell completion all come from it. */
#pragma once

#include "cmds/option_table.h"

#define MAX_COMMAND_GROUPS 8
#define MAX_COMMAND_EXAMPLES 6

enum operands {
	OPERANDS_NONE,
	OPERANDS_FUNCTION, /* at most one */
	OPERANDS_FILE,     /* at most one */
	OPERANDS_COMMAND,  /* at most one */
	OPERANDS_PROGRAM,  /* and its arguments: ftr's options end before it */
};

struct example {
	const char *line;
	const char *meaning;
};

struct command {
	const char *name;
	int (*run)(const struct options *options);
	enum operands operands;
	const char *summary;     /* a few words; if `run` is NULL, why ftr lacks the command */
	const char *description; /* paragraphs, separated by newlines */
	enum option_group groups[MAX_COMMAND_GROUPS]; /* in the order that help shows them */
	struct example examples[MAX_COMMAND_EXAMPLES];
};

/* Ended by a row without a name. */
extern const struct command command_table[];

/* NULL if there is none. It may be one that ftr lacks. */
const struct command *command_named(const char *name);
/* Appends `; did you mean replay?`. False, and nothing appended, if no command is near. */
bool command_suggest(const char *typed, struct text *out);
/* Fails for a command that ftr lacks. */
MUST_CHECK struct error *command_check_present(const struct command *command);

#define for_each_command(each)                                                   \
	for (const struct command *each = command_table; (each)->name; (each)++) \
		if ((each)->run)

#define for_each_group(group, command) \
	for (const enum option_group *group = (command)->groups; *(group); (group)++)

#define for_each_example(each, command) \
	for (const struct example *each = (command)->examples; (each)->line; (each)++)
