/* The commands. Each returns ftr's exit status. */
#pragma once

#include "cmds/options.h"

int command_record(const struct options *options);
int command_live(const struct options *options);
int command_replay(const struct options *options);
int command_report(const struct options *options);
int command_graph(const struct options *options);
int command_slowest(const struct options *options);
int command_dump(const struct options *options);
int command_html(const struct options *options);
int command_info(const struct options *options);
int command_annotate(const struct options *options);
int command_import(const struct options *options);
int command_tui(const struct options *options);
int command_help(const struct options *options);
/* --list-event, whatever the command. */
int command_list_events(const struct options *options);

/* What those commands would refuse, for `live` to know before it runs a program. */
MUST_CHECK struct error *replay_check_options(const struct options *options);
MUST_CHECK struct error *report_check_options(const struct options *options);
