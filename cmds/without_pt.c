/* Stands in for cmds/pt in a build without libipt. */
#include "cmds/command.h"
#include "cmds/message.h"

#ifndef HAVE_LIBIPT

static int refuse(const char *what)
{
	return exit_status_of(error_create(ERROR_UNSUPPORTED,
					   "%s needs the feature 'pt', which this ftr was built "
					   "without; install libipt and build it again",
					   what));
}

int command_import(const struct options *options)
{
	(void)options;
	return refuse("import");
}

#endif
