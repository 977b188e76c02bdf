/*
 * Buffered output to a descriptor. Writers append to `text` and call output_pump after each line or
 * item. The first failure is kept and later output is dropped, so only long loops need to check.
 */
#pragma once

#include <stdbool.h>

#include "utils/base/error.h"
#include "utils/base/text.h"

#define OUTPUT_BLOCK_SIZE ((size_t)256 << 10)

struct output {
	struct text text;
	int fd;      /* negative keeps everything in `text` */
	int failure; /* errno of the first write that failed */
	bool color;  /* terminal colours are wanted */

	/* If set, called once, before the first byte is written. It may change `fd`. */
	void (*prepare)(void *context);
	void *prepare_context;

	struct write_behind *behind; /* from the first full block to the next flush */
};

void output_init(struct output *output, int fd);
void output_deinit(struct output *output);

/* All three return false once a write has failed. Only a flush waits until all is written. */
bool output_flush(struct output *output);
bool output_send_blocks(struct output *output);

static inline bool output_pump(struct output *output)
{
	return output->text.length < OUTPUT_BLOCK_SIZE || output_send_blocks(output);
}

/* Flushes, and reports the first failure. */
MUST_CHECK struct error *output_finish(struct output *output);

/* Writes every byte, or returns false with errno set. */
bool write_all(int fd, const void *bytes, size_t size);
