/* Stands in for cmds/tui in a build without ncursesw. */
#include "cmds/command.h"
#include "cmds/message.h"

#ifndef HAVE_NCURSES

int command_tui(const struct options *options)
{
	(void)options;
	return exit_status_of(error_create(
		ERROR_UNSUPPORTED,
		"this ftr was built without the feature 'tui'; install ncursesw and build it "
		"again, or use 'ftr graph' or 'ftr report'"));
}

#endif
