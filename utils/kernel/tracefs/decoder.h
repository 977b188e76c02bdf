/* Turns the records of tracefs into events in lanes. */
#pragma once

#include <tracefs.h>

#include "utils/base/error.h"
#include "utils/kernel/lanes.h"
#include "utils/kernel/names.h"

struct record_decoder;

struct record_decoder *record_decoder_create(struct kernel_names *names);
void record_decoder_destroy(struct record_decoder *decoder);

/* Each prepares for a kind of record. Unless they are shown, system calls only tell ftr's own. */
MUST_CHECK struct error *record_decoder_expect_syscalls(struct record_decoder *decoder,
							bool are_shown);
MUST_CHECK struct error *record_decoder_expect_graph(struct record_decoder *decoder);
/* `system:name`. */
MUST_CHECK struct error *record_decoder_expect_tracepoint(struct record_decoder *decoder,
							  const char *name);

void record_decoder_take(struct record_decoder *decoder, struct tep_record *record,
			 struct lanes *lanes);

/* `sys_read` for `__x64_sys_read`. Any other name stays as it is. */
const char *kernel_function_name(const char *symbol, bool is_outermost);
