#include "cmds/option_table.h"

#include <stddef.h>

#include "utils/values/plan.h"

/* A field of the wrong type does not compile. */
#define FIELD_OF(member) (((struct options *)0)->member)
#define OFFSET_OF(type, member) _Generic(FIELD_OF(member), type : offsetof(struct options, member))
#define STORED(option_kind, type, member) .kind = (option_kind), .field = OFFSET_OF(type, member)

#define FLAG(member) STORED(OPTION_FLAG, bool, member)
#define COUNTER(member) STORED(OPTION_COUNTER, int, member)
#define STRING(member) STORED(OPTION_STRING, const char *, member)
#define LIST(member) STORED(OPTION_LIST, const char *, member)
#define OWN_NAME(member) STORED(OPTION_OWN_NAME, const char *, member)
#define WORD(member) STORED(OPTION_WORD, const char *, member)
#define ENUM(member) STORED(OPTION_ENUM, unsigned int, member)
#define MODE(member) STORED(OPTION_MODE, unsigned int, member)
#define EITHER(member) STORED(OPTION_EITHER, bool, member)
#define PERCENT(member) STORED(OPTION_PERCENT, double, member)
#define DURATION(member) STORED(OPTION_DURATION, uint64_t, member)
#define SIZE(member, low, high) STORED(OPTION_SIZE, uint64_t, member), .min = (low), .max = (high)
#define INTEGER(member, low, high) \
	STORED(OPTION_INTEGER, int64_t, member), .min = (low), .max = (high)
#define RULE(option) .kind = OPTION_RULE, .rule = (option)
#define CHOICES(words) .choices = (words)

#define OPTION(short_name, long_name, value_name, how, text, ...)                        \
	{                                                                                \
		.letter = (short_name), .name = (long_name), .value = (value_name), how, \
		.help = (text), __VA_ARGS__                                              \
	}
#define MISSING(short_name, long_name, way_out) \
	OPTION(short_name, long_name, NULL, .kind = OPTION_MISSING, way_out)

#define FIELDS(words)                                           \
	OPTION('f', "output-fields", "FIELD,...", LIST(fields), \
	       "Choose the columns; a leading + adds to the usual ones", CHOICES(words))
#define NO_ARGS OPTION(0, "no-args", NULL, FLAG(no_args), "Leave out arguments and return values")
#define ARG_NAMES OPTION(0, "arg-names", NULL, FLAG(arg_names), "Name the arguments: f(n=5)")
#define COMPENSATE \
	OPTION(0, "compensate", NULL, FLAG(compensate), "Take the cost of tracing out of the times")
#define SRCLINE OPTION(0, "srcline", NULL, FLAG(srcline), "Show where functions are defined")

#define SMALLEST_TRACE (16 << 10)

#define TIME_FIELDS "total total-avg total-min total-max self self-avg self-min self-max"
#define REPORT_FIELDS                                                                              \
	TIME_FIELDS " module addr call insn branch size total-stdv self-stdv total-stddev "        \
		    "self-stddev p50 p90 p99 "                                                     \
		    "self-p50 self-p90 self-p99 total-min-ts total-max-ts self-min-ts self-max-ts" \
		    " on-cpu off-cpu"

static const struct option_row general[] = {
	OPTION('d', "data", "DIR", STRING(directory), "The trace directory (default: ftr.data)"),
	OPTION(0, "opt-file", "FILE", .kind = OPTION_FILE, "Read more options from FILE"),
	OPTION('v', "verbose", NULL, COUNTER(verbosity), "Say more about what is being done"),
	OPTION(0, "logfile", "FILE", STRING(logfile), "Append ftr's messages to FILE"),
	OPTION('h', "help", NULL, FLAG(help), "Explain the command"),
	OPTION(0, "usage", NULL, FLAG(usage), "Show only how the command is called"),
	OPTION('V', "version", NULL, FLAG(version), "Show the version and the features built in"),
	{0},
};

static const struct option_row filters[] = {
	OPTION('F', "filter", "FUNC", RULE(RULE_FILTER),
	       "Keep only FUNC and what it calls. FUNC is a whole name, or with a special "
	       "character a regular expression; FUNC@MODULE looks in one module"),
	OPTION('N', "notrace", "FUNC", RULE(RULE_NOTRACE), "Drop FUNC and what it calls"),
	OPTION('C', "caller-filter", "FUNC", RULE(RULE_CALLER),
	       "Keep only FUNC and the calls that lead to it"),
	OPTION('H', "hide", "FUNC", RULE(RULE_HIDE), "Drop FUNC, but keep what it calls"),
	OPTION('D', "depth", "N", RULE(RULE_DEPTH),
	       "Keep N levels, counted from each outermost -F match"),
	OPTION('t', "time-filter", "TIME", RULE(RULE_TIME),
	       "Drop calls shorter than TIME, such as 15us or 1.5ms"),
	OPTION('Z', "size-filter", "SIZE", RULE(RULE_SIZE),
	       "Drop functions with less code than SIZE bytes"),
	OPTION('L', "loc-filter", "PATH", RULE(RULE_LOCATION),
	       "Keep only the functions of a source file or folder; PATH@hide drops them"),
	OPTION('r', "time-range", "FROM~TO", RULE(RULE_RANGE),
	       "Keep a span of time. With a unit an end is elapsed time, without one a timestamp; "
	       "either may be left out"),
	OPTION(0, "tid", "TID,...", RULE(RULE_TID), "Keep only these threads"),
	OPTION('T', "trigger", "FUNC@ACTION,...", RULE(RULE_TRIGGER),
	       "Act on calls of FUNC: depth=N, time=TIME, size=SIZE, filter, notrace, caller, "
	       "hide, trace, trace_on, trace_off, finish, recover, backtrace or color=COLOR. "
	       "read=COUNTER records proc/statm, page-fault, pmu-cycle, pmu-cache or pmu-branch. "
	       "Adding if:arg1>5 or the like makes it depend on an argument"),
	OPTION(0, "trace", "STATE", EITHER(filter.start_off),
	       "Whether tracing is on before the first trace_on or trace_off", CHOICES("on off")),
	OPTION(0, "match", "SYNTAX", EITHER(filter.match_glob), "How patterns are read",
	       CHOICES("regex glob")),
	OPTION(0, "no-libcall", NULL, FLAG(filter.no_libcall), "Drop calls into libraries"),
	OPTION(0, "no-event", NULL, FLAG(filter.no_event),
	       "Drop events that are not calls, such as scheduling. Gaps are always shown"),
	OPTION(0, "no-sched", NULL, FLAG(filter.kernel.no_sched), "Drop scheduling events"),
	OPTION(0, "no-sched-preempt", NULL, FLAG(filter.kernel.no_preemption),
	       "Drop pre-emptions, and keep the times that a thread blocked"),
	OPTION('K', "kernel-depth", "N", INTEGER(filter.kernel.depth, 1, 1000),
	       "Keep N levels of kernel functions. When recording, it implies -k"),
	OPTION(0, "kernel-only", NULL, FLAG(filter.kernel.only),
	       "Keep only kernel calls. When recording, it implies -k"),
	OPTION(0, "kernel-full", NULL, FLAG(filter.kernel.full),
	       "Show kernel calls and tracepoints outside the program's functions too"),
	OPTION(0, "event-full", NULL, FLAG(filter.kernel.event_full),
	       "Show tracepoints outside the program's functions too"),
	{0},
};

static const struct option_row reading[] = {
	OPTION('o', "output", "FILE", STRING(output), "Write to FILE instead of standard output"),
	OPTION(0, "demangle", "STYLE", ENUM(demangle), "How C++ and Rust names are shown",
	       CHOICES("simple|yes|on|true|1 full no|off|false|0")),
	OPTION(0, "color", "WHEN", ENUM(color), "When to use colour",
	       CHOICES("auto yes|on|true|1|always no|off|false|0|never")),
	OPTION(0, "no-pager", NULL, FLAG(no_pager), "Start no pager on a terminal"),
	{0},
};

static const struct option_row record[] = {
	OPTION('P', "patch", "FUNC[@MODULE]", RULE(RULE_PATCH),
	       "Trace FUNC though it was built without hooks, as in -P . for the whole executable "
	       "or "
	       "-P .@libz for a library"),
	OPTION('U', "unpatch", "FUNC[@MODULE]", RULE(RULE_UNPATCH),
	       "Leave FUNC without a hook. Of the -P and -U that match, the last one counts"),
	OPTION('l', "nest-libcall", NULL, FLAG(record.nest_libcall),
	       "Record the calls between libraries too"),
	OPTION(0, "cull", NULL, FLAG(record.cull),
	       "Stop tracing each function that turns out to be very hot and very short"),
	OPTION(0, "keep-hooks", NULL, FLAG(record.keep_hooks),
	       "Run every hook, also those that the filters or --cull have no use for"),
	OPTION('a', "auto-args", NULL, FLAG(filter.auto_args),
	       "Record all arguments and return values, typed by DWARF or a built-in prototype"),
	OPTION('A', "argument", "FUNC[@SPEC,...]", RULE(RULE_ARGUMENT),
	       "Record arguments of FUNC: all that -a would, or as in open@arg1/s,arg2/x. A SPEC "
	       "is "
	       "argN[/FORMAT[BITS]][%PLACE] or fpargN[/BITS][%PLACE]. FORMAT is d, i, u, x, o, c, "
	       "s, S (std::string), f, p, e:ENUM or tSIZE (a struct); PLACE is a register or "
	       "stack+N"),
	OPTION('R', "retval", "FUNC[@SPEC]", RULE(RULE_RETVAL),
	       "Record the return value of FUNC, as in open@retval/i32"),
	OPTION(0, "deref", NULL, FLAG(record.dereference),
	       "Record the fields of structs behind pointers, one level deep"),
	OPTION(0, "max-string", "SIZE", SIZE(record.string_limit, 1, VALUES_MAX_STRING_LIMIT),
	       "Cut recorded strings at SIZE bytes (default: 256)"),
	OPTION(0, "srcline", NULL, FLAG(srcline), "Store where each function is defined"),
	OPTION(0, "signal", "SIG@ACTION", RULE(RULE_SIGNAL),
	       "Do trace_on, trace_off or finish on a signal, as in SIGUSR1@trace_on"),
	OPTION('e', "estimate-return", NULL, FLAG(record.estimate_return),
	       "Hook only the entries of calls, and estimate when they end"),
	OPTION(0, "count", NULL, FLAG(record.counts_only),
	       "Only count the calls from each caller to each callee, and read no clock"),
	OPTION(0, "ring", "SIZE", SIZE(record.ring_size, SMALLEST_TRACE, INT64_MAX),
	       "Keep only the latest SIZE bytes of the trace, in memory. Write them at the end, "
	       "and to DIR.1, DIR.2 and so on when ftr gets SIGUSR2"),
	OPTION(0, "snapshot-on", "FUNC@TIME", RULE(RULE_SNAPSHOT),
	       "With --ring, also write them when a call of FUNC takes longer than TIME"),
	OPTION(0, "max-size", "SIZE", SIZE(record.max_size, SMALLEST_TRACE, INT64_MAX),
	       "Stop writing when the trace has grown to SIZE"),
	OPTION('b', "buffer", "SIZE", SIZE(record.buffer_size, 1, INT64_C(1) << 30),
	       "The size of each thread's buffer"),
	OPTION('k', "kernel", NULL, FLAG(record.kernel.traces_calls),
	       "Record system calls under the functions that make them; needs root"),
	OPTION(0, "kernel-buffer", "SIZE", SIZE(record.kernel.buffer_size, 1, INT64_C(1) << 32),
	       "The size of the kernel's buffer for each CPU"),
	OPTION('E', "event", "EVENT", LIST(record.kernel.tracepoints),
	       "Record a kernel tracepoint, as in sched:sched_wakeup@kernel; needs root"),
	OPTION(0, "list-event", NULL, FLAG(list_events), "List the tracepoints that -E can record"),
	OPTION(0, "max-threads", "N", INTEGER(record.max_threads, 1, 1 << 20),
	       "Make room for N threads at once"),
	OPTION(0, "clock", "CLOCK", WORD(record.clock),
	       "Call clock_gettime even where the faster cycle counter is trusted",
	       CHOICES("mono")),
	OPTION(0, "no-randomize-addr", NULL, FLAG(record.no_randomize_addr),
	       "Turn address space randomisation off"),
	OPTION(0, "time", NULL, FLAG(record.print_time), "Print how long the program ran"),
	OPTION(0, "topdown", "LEVEL", MODE(topdown),
	       "Measure how the functions that -F names use the CPU's pipeline", CHOICES("1 2")),
	OPTION(0, "pt", "SOURCE", MODE(record.pt),
	       "Trace every branch, also of code that is not instrumented: with Intel PT, in an "
	       "emulator or by single-stepping",
	       CHOICES("auto hw emu step")),
	OPTION(0, "pt-config", "TERM,...", LIST(record.pt_config),
	       "Set up Intel PT: tsc, cyc, cyc_thresh=N, mtc, mtc_period=N, psb_period=N, "
	       "noretcomp, branch=0, ptw, fup_on_ptw, pwr_evt, u or k"),
	OPTION(0, "pt-snapshot", NULL, FLAG(record.pt_snapshot),
	       "Keep only the last of Intel PT's packets, as many as -b says for each CPU"),
	OPTION(0, "libmcount-path", "DIR", STRING(record.libmcount_path),
	       "Take libmcount.so from DIR"),
	{0},
};

static const struct option_row live[] = {
	OPTION(0, "record", NULL, FLAG(record.keep), "Keep the trace"),
	OPTION(0, "report", NULL, FLAG(with_report), "Print a report before the replay"),
	{0},
};

static const struct option_row replay[] = {
	FIELDS("duration tid addr time delta elapsed task module none"),
	OPTION(0, "fold", NULL, FLAG(replay.fold),
	       "Print a run of identical calls once, with a count"),
	OPTION(0, "follow", NULL, FLAG(replay.follow), "Keep printing while the recording goes on"),
	OPTION(0, "flat", NULL, FLAG(replay.flat), "Print a line for each record, unindented"),
	OPTION(0, "column-view", NULL, FLAG(replay.column_view), "Indent each thread further"),
	OPTION(0, "column-offset", "N", INTEGER(replay.column_offset, 0, 1000),
	       "The levels between threads in --column-view (default: 8)"),
	OPTION(0, "task-newline", NULL, FLAG(replay.task_newline),
	       "Print a blank line where the thread changes"),
	OPTION(0, "no-comment", NULL, FLAG(replay.no_comment),
	       "Leave out the name after a closing brace"),
	OPTION(0, "no-merge", NULL, FLAG(replay.no_merge), "Print leaf calls on two lines"),
	OPTION(0, "libname", NULL, FLAG(replay.libname), "Add the library to library calls"),
	SRCLINE,
	ARG_NAMES,
	NO_ARGS,
	{0},
};

static const struct option_row report[] = {
	FIELDS(REPORT_FIELDS " all none"),
	OPTION('s', "sort", "KEY,...", LIST(sort), "Sort by these keys in turn",
	       CHOICES(REPORT_FIELDS " func")),
	OPTION(0, "avg-total", NULL, FLAG(report.avg_total),
	       "Show the mean, range and deviation of total times"),
	OPTION(0, "avg-self", NULL, FLAG(report.avg_self),
	       "Show the mean, range and deviation of self times"),
	OPTION(0, "task", NULL, FLAG(task), "Print a row for each thread"),
	COMPENSATE,
	OPTION(0, "sample", "PERIOD", STRING(pt.sample),
	       "Sample a PT trace every so often: a time such as 1us, or instructions such as "
	       "1000i"),
	OPTION(0, "counters", NULL, FLAG(report.counters),
	       "Show only the sums of what read= recorded; -f and -s then name those"),
	OPTION(0, "topdown", "LEVEL", MODE(topdown), "Show what record --topdown measured",
	       CHOICES("1 2")),
	OPTION(0, "histogram", "FUNC", STRING(report.histogram),
	       "Show how the durations of FUNC are spread"),
	OPTION(0, "diff", "DIR", STRING(report.diff), "Compare with the trace in DIR"),
	OPTION(0, "diff-policy", "POLICY,...", LIST(report.diff_policy),
	       "How differences are sorted and shown",
	       CHOICES("abs no-abs percent no-percent compact full")),
	OPTION(0, "sort-column", "N", INTEGER(report.sort_column, 0, 2),
	       "Sort a diff by this trace (0), the other (1) or the difference (2, the default)"),
	OPTION(0, "format", "FORMAT", STRING(format), "The form of the table",
	       CHOICES("normal csv json")),
	SRCLINE,
	{0},
};

static const struct option_row graph[] = {
	FIELDS(TIME_FIELDS " call addr none"),
	OPTION('s', "sort", "KEY,...", LIST(sort), "Sort callees by these keys, not by first call",
	       CHOICES("total self call func")),
	OPTION(0, "min-percent", "N", PERCENT(min_percent),
	       "Sum up on one line the callees under N percent of the whole"),
	COMPENSATE,
	OPTION(0, "callers", "FUNC", STRING(callers), "Show the inverted tree of FUNC's callers"),
	OPTION(0, "task", NULL, FLAG(task), "Show the tree of processes and threads"),
	SRCLINE,
	{0},
};

static const struct option_row slowest[] = {
	OPTION('n', "top", "N", INTEGER(count, 1, 100000), "List N calls (default: 5)"),
	COMPENSATE,
	ARG_NAMES,
	NO_ARGS,
	{0},
};

static const struct option_row tui[] = {
	OPTION(0, "report", NULL, FLAG(with_report), "Open on the report, not the graph"),
	OPTION(0, "task", NULL, FLAG(task), "Begin by choosing a thread"),
	FIELDS(REPORT_FIELDS " addr all none"),
	OPTION('s', "sort", "KEY,...", LIST(sort), "Sort the graph and the report by these keys",
	       CHOICES(REPORT_FIELDS " func")),
	OPTION(0, "min-percent", "N", PERCENT(min_percent),
	       "Sum up on one row the callees under N percent of the whole"),
	OPTION('n', "top", "N", INTEGER(count, 1, 100000),
	       "List a function's N slowest calls (default: 20)"),
	OPTION(0, "libname", NULL, FLAG(replay.libname), "Add the library to library calls"),
	COMPENSATE,
	SRCLINE,
	ARG_NAMES,
	NO_ARGS,
	{0},
};

static const struct option_row dump[] = {
	OPTION(0, "format", "FORMAT", STRING(format), "What to write",
	       CHOICES("raw chrome flame-graph svg graphviz mermaid insn branches packets "
		       "perf-data")),
	OPTION(0, "chrome", NULL, OWN_NAME(format), "Write Trace Event JSON"),
	OPTION(0, "flame-graph", NULL, OWN_NAME(format), "Write folded stacks"),
	OPTION(0, "graphviz", NULL, OWN_NAME(format), "Write the call graph in DOT"),
	OPTION(0, "mermaid", NULL, OWN_NAME(format), "Write the call graph in Mermaid"),
	OPTION(0, "insn", NULL, OWN_NAME(format),
	       "List the instructions that ran, from a PT trace"),
	OPTION(0, "branches", NULL, OWN_NAME(format),
	       "List the branches that were taken, from a PT trace"),
	OPTION(0, "packets", NULL, OWN_NAME(format), "List the packets of a PT trace"),
	OPTION(0, "skip", "N", INTEGER(pt.skip, 0, INT64_MAX),
	       "Leave out the first N lines of those three listings"),
	FIELDS("time elapsed tid cpu module addr symbol bytes all none"),
	OPTION(0, "size-by", "MEASURE", EITHER(pt.by_instructions),
	       "What the widths in a flame graph stand for; insn needs a PT trace",
	       CHOICES("time insn")),
	OPTION(0, "sample-time", "TIME", DURATION(sample_time),
	       "The time that one sample of --flame-graph stands for"),
	ARG_NAMES,
	NO_ARGS,
	{0},
};

static const struct option_row import[] = {
	OPTION(0, "symfs", "DIR", STRING(pt.symfs),
	       "Look for the binaries under DIR, by their whole paths or by their names"),
	{0},
};

static const struct option_row info[] = {
	OPTION(0, "task", NULL, FLAG(task), "List the processes and threads"),
	OPTION(0, "mappings", NULL, FLAG(pt.mappings),
	       "List the code that each process of a PT trace had mapped"),
	OPTION(0, "symbols", NULL, FLAG(symbols), "List the functions in the trace"),
	OPTION(0, "system", NULL, FLAG(system),
	       "Say what this machine offers, and for what it lacks, why and what to do"),
	{0},
};

static const struct option_row help[] = {
	OPTION(0, "format", "FORMAT", STRING(format),
	       "Write help, a man page, a completion script or the commands' names",
	       CHOICES("normal man bash zsh names")),
	{0},
};

#define LEAVE_OUT "leave it out"
#define NO_EVENTS "it records calls only, so leave it out"
#define NO_NETWORK "copy the trace directory, which reads on any machine"
#define NO_AGENT "use --signal to switch tracing on and off while the program runs"

static const struct option_row unlisted[] = {
	OPTION(0, "debug", NULL, COUNTER(verbosity), "--verbose"),
	OPTION(0, "disable", NULL, FLAG(filter.start_off), "--trace=off"),
	OPTION(0, "library-path", "DIR", STRING(record.libmcount_path), "--libmcount-path"),
	OPTION(0, "force", NULL, .kind = OPTION_SATISFIED, "Any program can be recorded"),
	OPTION(0, "Event", "EVENT", LIST(record.kernel.tracepoints), "--event"),
	OPTION(0, "kernel-skip-out", NULL, .kind = OPTION_SATISFIED,
	       "Kernel calls outside the program's functions are hidden"),

	MISSING('W', "watch", NO_EVENTS),
	MISSING('S', "script", "run your script on the output of 'ftr dump --chrome'"),
	MISSING(0, "host", NO_NETWORK),
	MISSING(0, "port", NO_NETWORK),
	MISSING(0, "run-cmd", NO_NETWORK),
	MISSING('g', "agent", NO_AGENT),
	MISSING('p', "pid", NO_AGENT),
	MISSING(0, "with-syms", "a trace holds its own symbols, so leave it out"),
	MISSING(0, "max-stack", "limit the depth with -D"),
	MISSING(0, "debug-domain", "use -v"),
	MISSING(0, "no-callsite", "it records no call sites, so leave it out"),
	MISSING(0, "no-pltbind", "set LD_BIND_NOT=1 in the environment"),
	MISSING(0, "rt-prio", "start ftr under chrt"),
	MISSING(0, "nop", LEAVE_OUT),
	MISSING(0, "num-thread", LEAVE_OUT),
	MISSING(0, "keep-pid", LEAVE_OUT),
	MISSING(0, "libmcount-single", LEAVE_OUT),
	{0},
};

const struct option_rows option_table[OPTION_GROUPS] = {
	[GROUP_GENERAL] = {"General options", general},
	[GROUP_FILTERS] = {"Filters", filters},
	[GROUP_READING] = {"Output options", reading},
	[GROUP_RECORD] = {"Recording options", record},
	[GROUP_LIVE] = {"Live options", live},
	[GROUP_REPLAY] = {"Replay options", replay},
	[GROUP_REPORT] = {"Report options", report},
	[GROUP_GRAPH] = {"Graph options", graph},
	[GROUP_SLOWEST] = {"Options", slowest},
	[GROUP_TUI] = {"Options", tui},
	[GROUP_DUMP] = {"Dump options", dump},
	[GROUP_IMPORT] = {"Import options", import},
	[GROUP_INFO] = {"Info options", info},
	[GROUP_HELP] = {"Options", help},
	[GROUP_UNLISTED] = {NULL, unlisted},
};
