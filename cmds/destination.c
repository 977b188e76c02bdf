#include "cmds/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "cmds/terminal.h"

static void before_first_write(void *context)
{
	struct destination *destination = context;
	struct stat status;

	if (fstat(destination->output.fd, &status) || !S_ISREG(status.st_mode))
		progress_stop(&destination->progress);
	if (destination->wants_pager && pager_start(&destination->pager))
		destination->output.fd = destination->pager.fd;
}

static bool wants_color(const struct options *options, int fd)
{
	const char *refusal = getenv("NO_COLOR");

	if (options->color != COLOR_MODE_AUTO)
		return options->color == COLOR_MODE_ON;
	return is_capable_terminal(fd) && !(refusal && *refusal);
}

struct error *destination_init(struct destination *destination, const struct options *options)
{
	int fd = STDOUT_FILENO;

	*destination = (struct destination){.file = -1};
	if (options->output && strcmp(options->output, "-") != 0) {
		int start = options->appends_output ? O_APPEND : O_TRUNC;

		fd = open(options->output, O_WRONLY | O_CREAT | O_CLOEXEC | start, 0666);
		if (fd < 0)
			return error_from_errno("cannot write '%s'", options->output);
		destination->file = fd;
	}
	/* A closed pipe must not end ftr before it has warned of losses and cleaned up. */
	signal(SIGPIPE, SIG_IGN);
	output_init(&destination->output, fd);
	destination->output.color = wants_color(options, fd);
	destination->output.prepare = before_first_write;
	destination->output.prepare_context = destination;
	destination->wants_pager = !options->output && !options->no_pager &&
				   !options->replay.follow && is_capable_terminal(fd);
	progress_init(&destination->progress, "reading");
	return NULL;
}

struct error *destination_finish(struct destination *destination, struct error *error)
{
	progress_stop(&destination->progress);
	if (error)
		output_flush(&destination->output);
	else
		error = output_finish(&destination->output);
	if (destination->file >= 0 && close(destination->file) && !error)
		error = error_from_errno("cannot write the output");
	pager_finish(&destination->pager);
	output_deinit(&destination->output);
	if (error && (error->errno_value == EPIPE || error->code == ERROR_CANCELLED))
		error_destroy(TAKE(error));
	return error;
}
