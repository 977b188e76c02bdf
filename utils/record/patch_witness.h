/* For whoever must know the code as it runs: told of each plan, and of what becomes of it. */
#pragma once

#include "arch/x86_64/patch/stubs.h"
#include "libmcount/patch_news.h"

struct patch_witness {
	void *context;
	/* The plan and the stubs last until it returns. */
	void (*see_plan)(void *context, uint32_t offset, const struct patch_plan *plan,
			 const struct stubs *stubs);
	/* The thread waits meanwhile. The news is as the program wrote it, and may be anything. */
	void (*hear)(void *context, int tid, struct patch_news news);
};
