/*
 * The one option table. Parsing, help, man pages and shell completion all come from it, so a new
 * option is a field in options.h and a row in option_table.c.
 *
 * Every command accepts every row; groups only say where help shows it. An option may stand in
 * several groups, each time with its own help and choices, but must be parsed alike in all.
 */
#pragma once

#include "cmds/options.h"
#include "utils/base/text.h"

enum option_group {
	GROUP_NONE,
	GROUP_GENERAL,
	GROUP_FILTERS,
	GROUP_READING,
	GROUP_RECORD,
	GROUP_LIVE,
	GROUP_REPLAY,
	GROUP_REPORT,
	GROUP_GRAPH,
	GROUP_SLOWEST,
	GROUP_TUI,
	GROUP_DUMP,
	GROUP_IMPORT,
	GROUP_INFO,
	GROUP_HELP,
	GROUP_UNLISTED, /* other spellings, and what ftr lacks */
	OPTION_GROUPS,
};

enum option_kind {
	OPTION_FLAG,
	OPTION_COUNTER,
	OPTION_STRING,
	OPTION_LIST,     /* a string; repeats are joined by commas */
	OPTION_OWN_NAME, /* a string, set to the option's name */
	OPTION_WORD,     /* a string that must be among the choices */
	OPTION_ENUM,     /* the index of the choice */
	OPTION_MODE,     /* 0 if absent, or one more than the index; without a value, the first */
	OPTION_EITHER,   /* a bool: true for the second choice */
	OPTION_INTEGER,
	OPTION_PERCENT,
	OPTION_DURATION,
	OPTION_SIZE,
	OPTION_RULE,      /* passed on to utils/filter */
	OPTION_FILE,      /* more options */
	OPTION_SATISFIED, /* asks for what ftr does anyway */
	OPTION_MISSING,   /* uftrace has it and ftr refuses it; `help` is the way out */
};

struct option_row {
	const char *name;
	const char *value; /* its name in help, or NULL if there is none; FILE and DIR complete */
	const char *help;
	const char
		*choices; /* separated by spaces; `a|b` has b as a synonym that help leaves out */
	char letter;
	enum option_kind kind;
	enum rule_option rule;
	size_t field; /* offset in struct options */
	int64_t min;
	int64_t max;
};

struct option_rows {
	const char *title;
	const struct option_row *rows; /* ended by one without a name */
};

extern const struct option_rows option_table[OPTION_GROUPS];

#define for_each_option(row, group) \
	for (const struct option_row *row = option_table[group].rows; (row) && (row)->name; (row)++)

/* Appends the row's choices, less their synonyms, with `separator` between them. */
void option_list_choices(const struct option_row *row, const char *separator, struct text *out);

/* Checks the value and stores it. `origin` is as in struct rule_text; both are borrowed. */
MUST_CHECK struct error *option_store(const struct option_row *row, const char *value,
				      const char *origin, struct options *options);
