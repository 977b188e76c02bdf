/* Tells those who follow every instruction, as `ftr record --pt` does, how the code changes. */
#pragma once

#include <stdint.h>

enum patch_news_kind {
	NEWS_LEFT_OUT, /* of the plan being applied, the group whose first edit is at `address` */
	NEWS_APPLIED,  /* the plan, with the load bias `address` and its stubs at `target` */
	NEWS_REMOVED,  /* the stubs at `target` */
	NEWS_HOOKED,   /* an empty function at `address` jumps to the hook at `target` */
};

struct patch_news {
	uint32_t kind;
	uint32_t plan; /* its offset */
	uint64_t address;
	uint64_t target;
};

/* Does nothing unless the recorder has asked for it. `plan` may be NULL. */
void tell_patch_news(enum patch_news_kind kind, const void *plan, uintptr_t address,
		     uintptr_t target);

/* A place for a breakpoint: until the next call, a tracer must keep its own out of the range. */
void ftr_editing_code(uintptr_t start, uintptr_t size);
