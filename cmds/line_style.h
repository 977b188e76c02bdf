/* How the options want calls to look, in the commands that print them. */
#pragma once

#include "cmds/view.h"
#include "utils/analysis/line_format.h"

static inline struct line_style line_style_of(const struct view *view, uint32_t fields)
{
	const struct options *options = view->options;

	return (struct line_style){
		.fields = fields,
		.color = view->output->color,
		.no_comment = options->replay.no_comment,
		.no_args = options->no_args,
		.arg_names = options->arg_names,
		.libname = options->replay.libname,
		.srcline = options->srcline,
	};
}
