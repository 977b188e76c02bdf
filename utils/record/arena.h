/*
 * The recorder's end of the shared memory. It is a System V segment, so that a program finds it
 * again after exec without a descriptor. It is marked for removal at once: whoever dies, and
 * however, the kernel frees it with its last user.
 */
#pragma once

#include "libmcount/shared.h"
#include "utils/base/error.h"

struct arena {
	struct session *session;
	struct session_settings settings; /* out of the program's reach */
	int id;
	uint64_t token;
	size_t plans_used;
};

/*
 * Sizes of 0 in the settings are filled in. A default number of rings is cut down to what the
 * system allows. The calling thread must be the one that calls arena_deinit.
 */
MUST_CHECK struct error *arena_init(struct arena *arena, const struct session_settings *settings);
void arena_deinit(struct arena *arena);

/* Zeroed room for a plan, or NULL if there is no more. */
void *arena_add_plan(struct arena *arena, size_t size, uint32_t *offset);

uint32_t arena_rings_used(const struct arena *arena);
const uint64_t *arena_ring_words(const struct arena *arena, uint32_t ring);
/* True while a process other than the recorder has it mapped. */
bool arena_has_users(const struct arena *arena);

/* Sleeps unless the doorbell has rung since it had this value. */
void arena_sleep(struct arena *arena, uint32_t doorbell, uint64_t ns);
void wake_waiters(uint32_t *futex);
