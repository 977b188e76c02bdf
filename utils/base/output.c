#include "utils/base/output.h"

#include <errno.h>
#include <unistd.h>

#include "utils/base/memory.h"

void output_init(struct output *output, int fd)
{
	*output = (struct output){.fd = fd};
}

void output_deinit(struct output *output)
{
	text_deinit(&output->text);
}

bool write_all(int fd, const void *bytes, size_t size)
{
	const char *next = bytes;

	while (size) {
		ssize_t written = write(fd, next, size);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return false;
		next += written;
		size -= written;
	}
	return true;
}

bool output_flush(struct output *output)
{
	if (output->fd < 0)
		return true;
	if (output->prepare && output->text.length)
		TAKE(output->prepare)(output->prepare_context);
	if (!output->failure && !write_all(output->fd, output->text.data, output->text.length))
		output->failure = errno;
	output->text.length = 0;
	return !output->failure;
}

struct error *output_finish(struct output *output)
{
	if (output_flush(output))
		return NULL;
	errno = output->failure;
	return error_from_errno("cannot write the output");
}
