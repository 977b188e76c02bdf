#include "libmcount/patch_news.h"

#include "libmcount/request.h"
#include "libmcount/session.h"

void tell_patch_news(enum patch_news_kind kind, const void *plan, uintptr_t address,
		     uintptr_t target)
{
	if (!settings.tells_patches)
		return;

	struct patch_news news = {kind, plan ? (const uint8_t *)plan - session_plans(session) : 0,
				  address, target};

	ask_recorder(REQUEST_NEWS, (uintptr_t)&news, 0);
	/* The packets tell the time after a system call, and it must be later than the news. */
	SYSCALL(gettid);
}

EXPORTED NOT_INLINED void ftr_editing_code(uintptr_t start, uintptr_t size)
{
	__asm__ volatile("" : : "r"(start), "r"(size) : "memory");
}
