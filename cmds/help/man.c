/* The manual as man pages. */
#include <ctype.h>

#include "cmds/help/manual.h"
#include "utils/base/version.h"

/* Appends one line of text, spelled so that options and patterns can be copied from the page. */
static void put_line(struct text *out, const char *words)
{
	text_puts(out, "\\&");
	for (; *words; words++) {
		if (*words == '\n')
			text_puts(out, "\n.PP\n\\&");
		else if (*words == '-')
			text_puts(out, "\\-");
		else if (*words == '\\')
			text_puts(out, "\\e");
		else if (*words == '~')
			text_puts(out, "\\(ti");
		else if (*words == '\'')
			text_puts(out, "\\(aq");
		else
			text_putc(out, *words);
	}
	text_putc(out, '\n');
}

static void put_item(struct text *out, const char *term, const char *meaning)
{
	text_puts(out, ".TP\n.B\n");
	put_line(out, term);
	put_line(out, meaning);
}

static void put_head(struct text *out, const struct command *command)
{
	AUTO_FREE char *name = command ? xasprintf("ftr-%s", command->name) : xstrdup("ftr");
	AUTO_FREE char *summary =
		xasprintf("%s - %s", name, command ? command->summary : FTR_SUMMARY);
	AUTO_TEXT struct text synopsis = {0};

	text_puts(out, ".TH ");
	for (const char *letter = name; *letter; letter++)
		text_putc(out, (char)toupper((unsigned char)*letter));
	text_puts(out, " 1 \"\" \"ftr " FTR_VERSION "\" \"ftr manual\"\n.nh\n.ad l\n.SH NAME\n");
	put_line(out, summary);
	text_puts(out, ".SH SYNOPSIS\n.B\n");
	manual_synopsis(&synopsis, command);
	put_line(out, text_string(&synopsis));
	text_puts(out, ".SH DESCRIPTION\n");
	put_line(out, command ? command->description : FTR_DESCRIPTION);
}

static void put_options(struct text *out, enum option_group group)
{
	for_each_option(row, group) {
		AUTO_TEXT struct text spelling = {0};
		AUTO_TEXT struct text meaning = {0};

		manual_option_spelling(&spelling, row);
		manual_option_meaning(&meaning, row);
		put_item(out, text_string(&spelling), text_string(&meaning));
	}
}

static void put_overview(struct text *out)
{
	text_puts(out, ".SH COMMANDS\n");
	for_each_command(command)
		text_printf(out, ".TP\n.BR ftr\\-%s (1)\n%s\n", command->name, command->summary);
	text_puts(out, ".SH OPTIONS\n");
	put_options(out, GROUP_GENERAL);
	text_puts(out, ".SH ENVIRONMENT\n");
	put_item(out, "PAGER",
		 "The pager for output to a terminal (default: less). Empty means none.");
	put_item(out, "NO_COLOR", "Unless empty, turns colour off as --color=no does.");
	put_item(out, "FTR_DEBUG_DIR",
		 "Folders with separate debug files, separated by colons. They are searched before "
		 "/usr/lib/debug, by build id and by debug link.");
	put_item(
		out, "TMPDIR",
		"Where live keeps its trace, and readers the index of a long one (default: /tmp).");
	text_puts(out, ".SH EXIT STATUS\n");
	put_line(out,
		 "0 on success, 2 for a wrong command line and 1 for any other failure. record "
		 "and live pass on the program's status.");
}

static void put_command(struct text *out, const struct command *command)
{
	text_puts(out, ".SH OPTIONS\n");
	for_each_group(group, command) {
		text_printf(out, ".SS %s\n", option_table[*group].title);
		put_options(out, *group);
	}
	text_puts(out, ".SH EXAMPLES\n");
	for_each_example(example, command)
		put_item(out, example->line, example->meaning);
	text_puts(out, ".SH SEE ALSO\n.BR ftr (1)\n");
}

void manual_man_page(struct text *out, const struct command *command)
{
	put_head(out, command);
	if (command)
		put_command(out, command);
	else
		put_overview(out);
}
