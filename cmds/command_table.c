#include "cmds/command_table.h"

#include "cmds/command.h"
#include "utils/base/nearest.h"

#define READING_GROUPS GROUP_FILTERS, GROUP_READING, GROUP_GENERAL

const struct command command_table[] = {
	{
		.name = "record",
		.run = command_record,
		.operands = OPERANDS_PROGRAM,
		.summary = "run a program and store its calls",
		.description =
			"Runs the program and stores its calls in a trace directory, following "
			"threads, fork and exec. Build it with -pg, -pg -mfentry or "
			"-finstrument-functions, or add -P . to trace it as it is. Otherwise only "
			"its library calls are shown.\n"
			"The previous trace becomes DIR.old. ftr exits with the program's status, "
			"or "
			"128+N if signal N ended it.",
		.groups = {GROUP_RECORD, GROUP_FILTERS, GROUP_GENERAL},
		.examples = {{"ftr record ./prog 5", "Record every call."},
			     {"ftr record -a ./prog 5", "Add arguments and return values."},
			     {"ftr record -P . --cull ./prog 5",
			      "Trace without rebuilding, and drop the functions that are hot and "
			      "short."},
			     {"ftr record -F factorial -D 3 ./prog 5",
			      "Keep three levels, starting at factorial."},
			     {"ftr record -t 1ms -d slow.data ./prog 5",
			      "Keep the calls that take a millisecond or more, in slow.data."}},
	},
	{
		.name = "live",
		.run = command_live,
		.operands = OPERANDS_PROGRAM,
		.summary = "record a program, then replay it (the default)",
		.description = "Records the program into a temporary directory, replays it and "
			       "deletes the trace. This is what ftr does when no command is named.",
		.groups = {GROUP_LIVE, GROUP_RECORD, GROUP_REPLAY, READING_GROUPS},
		.examples = {{"ftr ./prog 5", "Show every call."},
			     {"ftr live -A factorial@arg1 -R factorial@retval ./prog 5",
			      "Show one function's argument and result."}},
	},
	{
		.name = "replay",
		.run = command_replay,
		.summary = "list the calls in order, nested",
		.description =
			"Prints every call in time order, indented under its caller, with its "
			"duration and any values that were recorded.",
		.groups = {GROUP_REPLAY, READING_GROUPS},
		.examples = {{"ftr replay -D 5 -F factorial",
			      "Five levels from each outermost factorial."},
			     {"ftr replay -t 100us --fold",
			      "The slow calls, with repeats printed once."},
			     {"ftr replay -r 1ms~2ms -f +elapsed",
			      "The second millisecond of the run."}},
	},
	{
		.name = "report",
		.run = command_report,
		.summary = "sum up time and calls for each function",
		.description =
			"Prints a row for each function. Total time includes the callees and "
			"counts a recursive function once; self time leaves the callees out.",
		.groups = {GROUP_REPORT, READING_GROUPS},
		.examples = {{"ftr report -s self", "Where the time itself was spent."},
			     {"ftr report -f call,p50,p99 -s p99", "Typical and bad cases."},
			     {"ftr report --diff ftr.data.old", "Compare with the previous run."},
			     {"ftr report --histogram factorial",
			      "How one function's durations are spread."},
			     {"ftr report -f module,call,insn -s insn",
			      "Exact instruction counts, from a PT trace."}},
	},
	{
		.name = "graph",
		.run = command_graph,
		.operands = OPERANDS_FUNCTION,
		.summary = "show the call tree, with equal paths merged",
		.description =
			"Merges the calls that have the same path and prints the tree. With a "
			"function, prints the paths that lead to it and the tree below it.",
		.groups = {GROUP_GRAPH, READING_GROUPS},
		.examples = {{"ftr graph -s total --min-percent 1",
			      "Hottest first, without the small change."},
			     {"ftr graph factorial",
			      "How a function is reached and what it calls."},
			     {"ftr graph --callers factorial",
			      "Its callers, as an inverted tree."}},
	},
	{
		.name = "slowest",
		.run = command_slowest,
		.operands = OPERANDS_FUNCTION,
		.summary = "find the slowest single calls",
		.description =
			"Lists the slowest single calls, each with its thread, arguments and "
			"call path, the callees that took longer than usual, and the replay "
			"command that shows just that call.",
		.groups = {GROUP_SLOWEST, READING_GROUPS},
		.examples = {{"ftr slowest factorial -n 3", "Its three slowest calls."}},
	},
	{
		.name = "tui",
		.run = command_tui,
		.operands = OPERANDS_FUNCTION,
		.summary = "browse a trace in the terminal",
		.description =
			"Shows the call graph, the report, the calls in order, a flame graph and "
			"each function's callers and slowest calls, full screen. It opens on the "
			"graph's hot path, or on the function if one is named.\n"
			"The keys 1 to 5 change the view, Enter folds, L lists a function's "
			"slowest "
			"calls, F changes the filters, Esc goes back, ? shows all keys and q "
			"quits.",
		.groups = {GROUP_TUI, READING_GROUPS},
		.examples = {{"ftr tui", "Browse ftr.data."},
			     {"ftr tui --report -s self", "Start where the time itself was spent."},
			     {"ftr tui -t 1us factorial",
			      "One function, without the shortest calls."}},
	},
	{
		.name = "dump",
		.run = command_dump,
		.summary = "print raw records, or export to another tool",
		.description = "Prints the trace's records one by one, or writes them in a format "
			       "that another tool reads.",
		.groups = {GROUP_DUMP, READING_GROUPS},
		.examples = {{"ftr dump --format=svg -o flame.svg", "A finished flame graph."},
			     {"ftr dump --chrome -o trace.json", "A timeline for Perfetto."},
			     {"ftr dump --graphviz -D 4", "The top of the call graph, for dot."},
			     {"ftr dump --insn -F factorial",
			      "The instructions that ran in one function's calls."}},
	},
	{
		.name = "html",
		.run = command_html,
		.summary = "write an interactive page in one file",
		.description =
			"Writes one HTML file with a flame graph, a timeline, a function table "
			"and a bubble chart. It opens from disk and needs no network.",
		.groups = {READING_GROUPS},
		.examples = {{"ftr html -o trace.html", "Write the page."}},
	},
	{
		.name = "annotate",
		.run = command_annotate,
		.operands = OPERANDS_FUNCTION,
		.summary = "disassemble a function of a PT trace, with counts",
		.description =
			"Prints the function's instructions under their source lines, with how "
			"often each ran, and how often each conditional branch was taken and not "
			"taken. It needs a trace from 'ftr record --pt' or 'ftr import'.",
		.groups = {READING_GROUPS},
		.examples = {{"ftr annotate factorial", "Count over all of its calls."},
			     {"ftr annotate factorial -F main -D 2",
			      "Count only the calls that main makes."}},
	},
	{
		.name = "import",
		.run = command_import,
		.operands = OPERANDS_FILE,
		.summary = "make a trace from perf's Intel PT recording",
		.description =
			"Decodes what 'perf record -e intel_pt//u' wrote into a trace directory, "
			"which every other command reads. FILE is perf.data unless it is named; - "
			"is the standard input.\n"
			"The binaries that ran are checked by their build ids. One that is missing "
			"is named, and the rest is decoded.",
		.groups = {GROUP_IMPORT, GROUP_FILTERS, GROUP_GENERAL},
		.examples = {{"ftr import perf.data", "Decode a recording into ftr.data."},
			     {"ftr import --symfs . -d other.data perf.data",
			      "Take the binaries from this folder."}},
	},
	{
		.name = "info",
		.run = command_info,
		.summary = "describe a recording",
		.description = "Prints what was recorded, when and where, and whatever was lost.",
		.groups = {GROUP_INFO, GROUP_READING, GROUP_GENERAL},
		.examples = {{"ftr info", "Describe ftr.data."},
			     {"ftr info --task", "List its processes and threads."},
			     {"ftr info --system", "Say what can be recorded on this machine."}},
	},
	{
		.name = "help",
		.run = command_help,
		.operands = OPERANDS_COMMAND,
		.summary = "explain a command, with examples",
		.description =
			"Lists the commands, or explains one. It also writes the man pages and "
			"the shell completion scripts.",
		.groups = {GROUP_HELP},
		.examples = {{"ftr help replay", "The options of replay."},
			     {"ftr help --format=bash", "The completion script for bash."}},
	},

	{.name = "script", .summary = "run your script on the output of 'ftr dump --chrome'"},
	{.name = "recv", .summary = "copy the trace directory, which reads on any machine"},
	{0},
};

const struct command *command_named(const char *name)
{
	for (const struct command *command = command_table; command->name; command++) {
		if (!strcmp(command->name, name))
			return command;
	}
	return NULL;
}

bool command_suggest(const char *typed, struct text *out)
{
	AUTO_NEAREST struct nearest nearest;

	nearest_init(&nearest, typed);
	for_each_command(command)
		nearest_offer(&nearest, command->name);
	return nearest_suggest(&nearest, "", out);
}

struct error *command_check_present(const struct command *command)
{
	if (command->run)
		return NULL;
	return error_create(ERROR_USAGE, "uftrace's '%s' command is not in ftr; %s", command->name,
			    command->summary);
}
