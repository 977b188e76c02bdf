/* A recording with its code: what both making a trace and reading its packets again start from. */
#pragma once

#include "utils/pt/calls/builder.h"

/* It must stay where it is. All zeros may be deinitialized. */
struct pt_decoder {
	struct recording recording;
	struct image_set images;
	struct flow flow;
	int own_fd; /* or 0 */
};

/* Takes the code from the files that the recording names. It borrows the descriptor. */
MUST_CHECK struct error *pt_decoder_init(struct pt_decoder *decoder, int fd,
					 const struct image_search *search);
/* Takes both the packets and the code from a trace. `user` names what wants them. */
MUST_CHECK struct error *pt_decoder_init_from_trace(struct pt_decoder *decoder,
						    const struct reader *reader, const char *user);
void pt_decoder_deinit(struct pt_decoder *decoder);
#define AUTO_DECODER __attribute__((cleanup(pt_decoder_deinit)))

/* The caller sets the module. `name` is not set. */
struct trace_function code_function_describe(const struct code_function *function);
