#include "cmds/command.h"
#include "cmds/message.h"
#include "cmds/record.h"
#include "utils/trace/writer.h"

/* The fields that were asked for are the replay's. */
static struct options options_of_report(const struct options *options)
{
	struct options report = *options;

	report.fields = NULL;
	return report;
}

static struct error *check_views(const struct options *options)
{
	struct options report = options_of_report(options);

	if (options->record.counts_only)
		return report_check_options(options);
	TRY(replay_check_options(options));
	return options->with_report ? report_check_options(&report) : NULL;
}

static int show(const struct options *options, const char *directory)
{
	char *no_operands[] = {NULL};
	struct options reading = *options;

	reading.directory = directory;
	reading.filter.already_applied = true;
	reading.operands = no_operands;
	reading.operand_count = 0;
	if (options->record.counts_only)
		return command_report(&reading);
	if (options->with_report) {
		struct options report = options_of_report(&reading);
		int status = command_report(&report);

		if (status)
			return status;
		reading.appends_output = true;
	}
	return command_replay(&reading);
}

static int record_and_show(const struct options *options, const char *directory)
{
	bool has_trace;
	int status = record_into(options, directory, &has_trace);
	int reading_status = has_trace ? show(options, directory) : 0;

	return status ?: reading_status;
}

int command_live(const struct options *options)
{
	struct error *error = check_views(options);

	if (error)
		return exit_status_of(error);
	/* Snapshots go beside the trace, and must stay. */
	if (options->record.keep || options->directory || options->record.ring_size)
		return record_and_show(options, options_directory(options));

	AUTO_FREE char *directory = NULL;

	error = trace_create_temporary("live", &directory);
	if (error)
		return exit_status_of(error);

	int status = record_and_show(options, directory);

	error_destroy(trace_remove(directory));
	return status;
}
