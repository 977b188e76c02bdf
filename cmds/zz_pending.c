/* Stands in for commands that are not written yet. It must come last in its archive. */
#include "cmds/command.h"
#include "cmds/message.h"

#define PENDING(name)                                                                  \
	__attribute__((weak)) int command_##name(const struct options *options)        \
	{                                                                              \
		(void)options;                                                         \
		return exit_status_of(                                                 \
			error_create(ERROR_UNSUPPORTED, #name " is not written yet")); \
	}

PENDING(record)
PENDING(live)
