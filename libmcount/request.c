#include "libmcount/request.h"

#include <sys/mman.h>

#include "libmcount/peek.h"
#include "libmcount/session.h"

/* The rest of their room stays out of reach, so that it takes no memory when all is locked. */
static uint32_t readable_plans;

static struct request *claim_request(void)
{
	do {
		for (size_t i = 0; i < MAX_REQUESTS; i++) {
			if (REPLACE(session->requests[i].state, REQUEST_FREE, REQUEST_FILLING))
				return &session->requests[i];
		}
	} while (await_recorder(&session->requests[0].state, REQUEST_ASKED));
	return NULL;
}

static void copy_name(char *path, uintptr_t name)
{
	size_t length = 0;

	for (; name && length < PATH_MAX - 1; length++) {
		bool starts_page = !length || (name + length) % PAGE_BYTES == 0;

		if (starts_page && !is_readable(name + length, 1))
			break;
		path[length] = ((const char *)name)[length];
		if (!path[length])
			break;
	}
	path[length] = '\0';
}

static uint32_t await_answer(struct request *request)
{
	static uint32_t misses;

	/* A program may have forbidden itself the cycle counter. */
	if (settings.clock == CLOCK_CPU_TICKS && request->kind >= REQUEST_POINTER)
		changes_soon(&request->state, REQUEST_ASKED, &misses);
	while (LOAD(request->state) == REQUEST_ASKED) {
		if (!await_recorder(&request->state, REQUEST_ASKED))
			return 0;
	}
	return request->plan;
}

bool reach_plans(void)
{
	uint32_t used = MIN(LOAD(session->plans_used), settings.plan_space);

	if (page_end(used) > page_end(LOAD(readable_plans)) &&
	    SYSCALL(mprotect, session_plans(session), used, PROT_READ))
		return false;
	raise_to(&readable_plans, used);
	return true;
}

uint32_t ask_recorder(enum request_kind kind, uint64_t subject, uintptr_t name)
{
	WITHOUT_SIGNALS;
	struct request *request = claim_request();

	if (!request)
		return 0;
	request->kind = kind;
	request->subject = subject;
	if (kind == REQUEST_NEWS)
		request->news = *(const struct patch_news *)subject;
	request->tid = process.has_foreign_pids ? 0 : (int32_t)SYSCALL(gettid);
	request->own_pid = process.has_foreign_pids ? (int32_t)SYSCALL(getpid) : 0;
	request->session_address = (uintptr_t)session;
	copy_name(request->path, name);
	STORE(request->state, REQUEST_ASKED);
	ADD(session->requests_asked, 1);
	wake_recorder();

	uint32_t plan = await_answer(request);

	STORE(request->state, REQUEST_FREE);
	return plan && reach_plans() ? plan : 0;
}

const void *plan_at(uint32_t offset)
{
	return offset && offset < LOAD(readable_plans) ? session_plans(session) + offset : NULL;
}
