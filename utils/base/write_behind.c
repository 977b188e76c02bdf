#include "utils/base/write_behind.h"

#include <errno.h>
#include <fcntl.h>

#include "utils/base/memory.h"
#include "utils/base/monotonic.h"
#include "utils/base/output.h"
#include "utils/base/thread.h"

#define QUEUE_LENGTH 8
#define BLOCKS_PER_RELEASE 128

struct write_behind {
	int fd;
	pthread_t thread;
	pthread_mutex_t lock; /* guards the rest, but for the blocks */
	pthread_cond_t changed;
	struct text blocks[QUEUE_LENGTH]; /* from `written` up to `given` they are the thread's */
	size_t given;
	size_t written;
	int failure;
	bool is_closing;
};

struct release_budget {
	uint64_t start;
	uint64_t spent;
};

/*
 * Sends a long file to the disk as it grows, and frees the pages that have got there. Gigabytes of
 * output then reuse a little memory and evict nothing; in a virtual machine, fresh memory can cost
 * more than all the rest. A slow disk makes this wait, so it may take only a third of the time.
 */
static void release_pages(int fd, struct release_budget *budget)
{
	uint64_t now = monotonic_ns();

	if (budget->spent > (now - budget->start) / 3)
		return;
	(void)posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	budget->spent += monotonic_ns() - now;
}

static void *write_blocks(void *context)
{
	struct write_behind *writer = context;
	struct release_budget budget = {.start = monotonic_ns()};
	int failure = 0;

	pthread_mutex_lock(&writer->lock);
	while (writer->written < writer->given || !writer->is_closing) {
		if (writer->written == writer->given) {
			pthread_cond_wait(&writer->changed, &writer->lock);
			continue;
		}
		const struct text *block = &writer->blocks[writer->written % QUEUE_LENGTH];

		pthread_mutex_unlock(&writer->lock);
		if (!failure && !write_all(writer->fd, block->data, block->length))
			failure = errno;
		if ((writer->written + 1) % BLOCKS_PER_RELEASE == 0)
			release_pages(writer->fd, &budget);
		pthread_mutex_lock(&writer->lock);
		writer->failure = failure;
		writer->written++;
		pthread_cond_signal(&writer->changed);
	}
	pthread_mutex_unlock(&writer->lock);
	return NULL;
}

struct write_behind *write_behind_create(int fd)
{
	AUTO_FREE struct write_behind *writer = xcalloc(1, sizeof(*writer));

	*writer = (struct write_behind){
		.fd = fd,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	return start_helper_thread(&writer->thread, write_blocks, writer) ? TAKE(writer) : NULL;
}

int write_behind_destroy(struct write_behind *writer)
{
	pthread_mutex_lock(&writer->lock);
	writer->is_closing = true;
	pthread_cond_signal(&writer->changed);
	pthread_mutex_unlock(&writer->lock);
	pthread_join(writer->thread, NULL);

	int failure = writer->failure;

	for (size_t i = 0; i < QUEUE_LENGTH; i++)
		text_deinit(&writer->blocks[i]);
	free(writer);
	return failure;
}

bool write_behind_give(struct write_behind *writer, struct text *text, size_t size)
{
	pthread_mutex_lock(&writer->lock);
	while (writer->given - writer->written == QUEUE_LENGTH)
		pthread_cond_wait(&writer->changed, &writer->lock);

	struct text *block = &writer->blocks[writer->given % QUEUE_LENGTH];
	bool is_working = !writer->failure;

	pthread_mutex_unlock(&writer->lock);
	/* Copying beats swapping: small stores into memory that another core has read are slow. */
	block->length = 0;
	text_append(block, text->data, size);
	text->length -= size;
	memmove(text->data, text->data + size, text->length);

	pthread_mutex_lock(&writer->lock);
	writer->given++;
	pthread_cond_signal(&writer->changed);
	pthread_mutex_unlock(&writer->lock);
	return is_working;
}
