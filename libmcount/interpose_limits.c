/*
 * Stand-ins that keep the runtime's addresses out of a limit that the program sets: after
 * `ulimit -v`, a shell that is already over the limit could allocate nothing.
 */
#include "libmcount/interpose_limits.h"

#include "libmcount/footprint.h"
#include "libmcount/loader.h"
#include "libmcount/peek.h"
#include "libmcount/session.h"

/* A limit that was there before the recording has no allowance in it. */
static uint64_t allowance(pid_t pid, int resource)
{
	if (resource != RLIMIT_AS || (pid && pid != SYSCALL(getpid)))
		return 0;

	uint64_t size = runtime_footprint().size;

	return settings.has_address_limit ? 0 : size;
}

static rlim_t raised(rlim_t limit, uint64_t room)
{
	return limit < RLIM_INFINITY - room ? limit + room : RLIM_INFINITY;
}

static rlim_t lowered(rlim_t limit, uint64_t room)
{
	return limit != RLIM_INFINITY && limit >= room ? limit - room : limit;
}

/* Returns what to give the kernel. */
static const void *add_room(const void *wanted, uint64_t room, struct rlimit *copy)
{
	const struct rlimit *limit = wanted;

	if (!room || !is_readable((uintptr_t)wanted, sizeof(*limit)))
		return wanted;
	*copy = (struct rlimit){raised(limit->rlim_cur, room), raised(limit->rlim_max, room)};
	return copy;
}

static int hide_room(int failure, void *answer, uint64_t room)
{
	struct rlimit *limit = answer;

	if (!failure && limit && room)
		*limit = (struct rlimit){lowered(limit->rlim_cur, room),
					 lowered(limit->rlim_max, room)};
	return failure;
}

bool withdraw_address_allowance(struct rlimit *old)
{
	uint64_t room = allowance(0, RLIMIT_AS);

	if (!room || SYSCALL(prlimit64, 0, RLIMIT_AS, NULL, old) || old->rlim_cur == RLIM_INFINITY)
		return false;

	struct rlimit limit = {lowered(old->rlim_cur, room), lowered(old->rlim_max, room)};

	return SYSCALL(prlimit64, 0, RLIMIT_AS, &limit, NULL) == 0;
}

void restore_address_allowance(const struct rlimit *old)
{
	SYSCALL(prlimit64, 0, RLIMIT_AS, old, NULL);
}

#define DEFINE_LIMITS(suffix)                                                                     \
	EXPORTED int getrlimit##suffix(__rlimit_resource_t resource,                              \
				       struct rlimit##suffix *rlimits)                            \
	{                                                                                         \
		return hide_room(REAL(getrlimit##suffix)(resource, rlimits), rlimits,             \
				 allowance(0, resource));                                         \
	}                                                                                         \
                                                                                                  \
	EXPORTED int setrlimit##suffix(__rlimit_resource_t resource,                              \
				       const struct rlimit##suffix *rlimits)                      \
	{                                                                                         \
		struct rlimit copy;                                                               \
                                                                                                  \
		return REAL(setrlimit##suffix)(resource,                                          \
					       add_room(rlimits, allowance(0, resource), &copy)); \
	}                                                                                         \
                                                                                                  \
	EXPORTED int prlimit##suffix(pid_t pid, enum __rlimit_resource resource,                  \
				     const struct rlimit##suffix *new_limit,                      \
				     struct rlimit##suffix *old_limit)                            \
	{                                                                                         \
		uint64_t room = allowance(pid, resource);                                         \
		struct rlimit copy;                                                               \
		int failure = REAL(prlimit##suffix)(pid, resource,                                \
						    add_room(new_limit, room, &copy), old_limit); \
                                                                                                  \
		return hide_room(failure, old_limit, room);                                       \
	}

DEFINE_LIMITS()
DEFINE_LIMITS(64)
