#include "utils/base/output.h"

#include <errno.h>
#include <unistd.h>

#include "utils/base/memory.h"
#include "utils/base/write_behind.h"

void output_init(struct output *output, int fd)
{
	*output = (struct output){.fd = fd};
}

static void wait_for_blocks(struct output *output)
{
	if (output->behind)
		output->failure = write_behind_destroy(TAKE(output->behind));
}

void output_deinit(struct output *output)
{
	wait_for_blocks(output);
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

static void prepare(struct output *output)
{
	if (output->prepare && output->text.length)
		TAKE(output->prepare)(output->prepare_context);
}

bool output_send_blocks(struct output *output)
{
	size_t length = output->text.length;

	if (output->fd < 0)
		return true;
	prepare(output);
	if (!output->behind && !output->failure)
		output->behind = write_behind_create(output->fd);
	/* A file system takes whole, aligned blocks much faster. */
	if (output->behind &&
	    write_behind_give(output->behind, &output->text, length - length % OUTPUT_BLOCK_SIZE))
		return true;
	return output_flush(output);
}

bool output_flush(struct output *output)
{
	if (output->fd < 0)
		return true;
	prepare(output);
	wait_for_blocks(output);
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
