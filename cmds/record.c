#include "cmds/record.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmds/command.h"
#include "cmds/command_table.h"
#include "cmds/message.h"
#include "utils/base/strings.h"
#include "utils/base/units.h"
#include "utils/record/recorder.h"
#include "utils/trace/trace.h"

#define EXIT_SIGNALLED 128

static struct record_settings settings_of(const struct options *options, const char *directory)
{
	const struct record_options *record = &options->record;

	return (struct record_settings){
		.directory = directory,
		.program = options->operands,
		.command_line = options->argv,
		.runtime_folder = record->libmcount_path,
		.filter = &options->filter,
		.kernel = record->kernel,
		.demangle = options->demangle,
		.buffer_size = record->buffer_size,
		.ring_size = record->ring_size,
		.max_size = record->max_size,
		.counts_only = record->counts_only,
		.max_threads = record->max_threads,
		.string_limit = record->string_limit,
		.topdown = options->topdown,
		.uses_system_clock = record->clock,
		.dereference = record->dereference,
		.entries_only = record->estimate_return,
		.with_locations = options->srcline,
		.without_randomization = record->no_randomize_addr,
		.nests_library_calls = record->nest_libcall,
		.culls = record->cull,
		.keeps_hooks = record->keep_hooks,
		.is_verbose = options->verbosity > 0,
		.prints_afterwards = options->command->run != command_record,
	};
}

static bool wants_pt(const struct record_options *record)
{
	return record->pt || record->pt_config || record->pt_snapshot;
}

static void say_notice(const char *sentence)
{
	say("%s", sentence);
}

static bool is_crash(int status)
{
	static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

	for (size_t i = 0; WIFSIGNALED(status) && i < ARRAY_SIZE(signals); i++) {
		if (WTERMSIG(status) == signals[i])
			return true;
	}
	return false;
}

static void tell_of_crash(struct record_result *result)
{
	int number = WTERMSIG(result->status.wait_status);

	say("the program crashed with signal %d (%s)%s", number, strsignal(number),
	    result->open_calls.length ? "; its open calls, innermost first:" : "");
	fputs(text_string(&result->open_calls), stderr);
}

/* They are a result, and so do not go to the log file. */
static void print_times(const struct record_result *result)
{
	const struct rusage *usage = &result->usage;

	dprintf(STDERR_FILENO, "elapsed time: %.9f sec\n", (double)result->elapsed / NS_PER_S);
	dprintf(STDERR_FILENO, " system time: %ld.%06ld000 sec\n", usage->ru_stime.tv_sec,
		usage->ru_stime.tv_usec);
	dprintf(STDERR_FILENO, "   user time: %ld.%06ld000 sec\n", usage->ru_utime.tv_sec,
		usage->ru_utime.tv_usec);
}

static uint64_t ns_of(struct timeval time)
{
	return time.tv_sec * NS_PER_S + time.tv_usec * NS_PER_US;
}

/* Running out of room is ftr's own failure, and a script must be able to see it. */
static int exit_status_for(const struct trace_status *status, bool is_cut_short)
{
	if (WIFSIGNALED(status->wait_status))
		return EXIT_SIGNALLED + WTERMSIG(status->wait_status);

	bool had_no_room = (status->losses[LOSS_CALLS] || status->losses[LOSS_THREADS]) &&
			   !status->losses[LOSS_SANDBOXED];

	return WEXITSTATUS(status->wait_status) ?: is_cut_short || had_no_room;
}

int record_into(const struct options *options, const char *directory, bool *has_trace)
{
	struct record_settings settings = settings_of(options, directory);
	struct record_result result;
	struct error *error = wants_pt(&options->record)
				      ? record_with_pt(options, &settings, say_notice, &result)
				      : record_program(&settings, say_notice, &result);

	*has_trace = !error;
	if (error)
		return exit_status_of(error);
	if (is_crash(result.status.wait_status))
		tell_of_crash(&result);
	if (options->record.print_time)
		print_times(&result);
	if (result.culled_functions)
		say("culled %zu hot, short function%s; 'ftr info' lists them",
		    result.culled_functions, plural(result.culled_functions));
	trace_status_describe_losses(&result.status, &result.warnings);
	if (!options->record.counts_only)
		trace_status_describe_pauses(&result.status, result.elapsed,
					     ns_of(result.usage.ru_utime) +
						     ns_of(result.usage.ru_stime),
					     &result.warnings);
	say_warnings(&result.warnings);

	bool is_cut_short = exit_status_of(TAKE(result.write_error)) || result.has_failed_snapshot;
	int status = exit_status_for(&result.status, is_cut_short);

	record_result_deinit(&result);
	return status;
}

int command_record(const struct options *options)
{
	bool has_trace;

	return record_into(options, options_directory(options), &has_trace);
}
