#pragma once

#include "cmds/view.h"
#include "utils/pt/playback.h"

/* `user` names the view in errors. */
static inline struct pt_request pt_request_of(const struct view *view, const char *user)
{
	return (struct pt_request){&view->reader, &view->options->filter, view->options->demangle,
				   user};
}
