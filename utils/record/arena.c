#include "utils/record/arena.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libmcount/layout.h"

#define LARGE_RING_WORDS (1 << 18)
#define SMALL_RING_WORDS (1 << 14)
#define DEFAULT_RINGS 4096
#define PLAN_ALIGNMENT 8
#define PLAN_SPACE (1 << 30)
#define LIMITED_PLAN_SPACE (64 << 20) /* under `ulimit -v` */
/* What the recorder or the runtime takes beside the arena. */
#define OTHER_ADDRESSES (128 << 20)

static uint64_t address_limit(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

/* A program under `ulimit -v` should keep most of its addresses for itself. */
static bool crowds_out_program(uint64_t size)
{
	return size > address_limit() / 8;
}

static struct error *check_address_limit(const struct session_settings *settings)
{
	uint64_t needed =
		ring_offset(settings, settings->ring_count ?: LARGE_RINGS) + OTHER_ADDRESSES;

	if (needed <= address_limit())
		return NULL;
	return error_create(ERROR_USAGE,
			    "recording needs `ulimit -v` of %" PRIu64
			    " or more; raise it, or set it "
			    "inside: ftr record sh -c 'ulimit -v N; exec PROGRAM'",
			    needed >> 10);
}

static bool map_segment(struct arena *arena)
{
	arena->id = shmget(IPC_PRIVATE, arena->settings.size, IPC_CREAT | SHM_NORESERVE | 0600);
	if (arena->id < 0)
		return false;

	void *address = shmat(arena->id, NULL, 0);
	int failure = errno;

	shmctl(arena->id, IPC_RMID, NULL);
	errno = failure;
	arena->session = address == MAP_FAILED ? NULL : address;
	return arena->session;
}

static struct error *map_what_fits(struct arena *arena)
{
	struct session_settings *settings = &arena->settings;
	uint32_t fewest = settings->ring_count ?: LARGE_RINGS;

	for (settings->ring_count = settings->ring_count ?: DEFAULT_RINGS;;
	     settings->ring_count /= 2) {
		bool is_last_try = settings->ring_count <= fewest;

		settings->size = ring_offset(settings, settings->ring_count);
		if ((is_last_try || !crowds_out_program(settings->size)) && map_segment(arena))
			return NULL;
		if (is_last_try)
			return error_from_errno("cannot get %" PRIu64
						" MB of shared memory (lower -b or "
						"--max-threads, or raise kernel.shmmax)",
						settings->size >> 20);
	}
}

static void hold_recorder_lock(struct session *session)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&session->recorder_lock, &attributes);
	pthread_mutexattr_destroy(&attributes);
	pthread_mutex_lock(&session->recorder_lock);
}

struct error *arena_init(struct arena *arena, const struct session_settings *settings)
{
	struct stat namespace;

	*arena = (struct arena){.settings = *settings, .plans_used = PLAN_ALIGNMENT};
	arena->settings.large_ring_size = settings->large_ring_size ?: LARGE_RING_WORDS;
	arena->settings.small_ring_size = settings->small_ring_size ?: SMALL_RING_WORDS;
	if (stat("/proc/self/ns/pid", &namespace) == 0)
		arena->settings.pid_namespace = namespace.st_ino;
	if (getrandom(&arena->token, sizeof(uint32_t), GRND_NONBLOCK) < 0)
		arena->token = getpid();
	arena->settings.has_address_limit = address_limit() != RLIM_INFINITY;
	arena->settings.plan_space =
		arena->settings.has_address_limit ? LIMITED_PLAN_SPACE : PLAN_SPACE;
	TRY(check_address_limit(&arena->settings));
	TRY(map_what_fits(arena));
	ASSUME(arena->session);

	madvise(arena->session, arena->settings.size, MADV_DONTDUMP);
	/* A child that has not yet called exec must not count as a user. */
	madvise(arena->session, arena->settings.size, MADV_DONTFORK);
	arena->session->magic = SESSION_MAGIC;
	arena->session->token = arena->token;
	arena->session->settings = arena->settings;
	arena->session->last_site = SITE_ANY_RETURN;
	hold_recorder_lock(arena->session);
	return NULL;
}

void arena_deinit(struct arena *arena)
{
	if (!arena->session)
		return;
	pthread_mutex_unlock(&arena->session->recorder_lock);
	shmdt(arena->session);
	arena->session = NULL;
}

void *arena_add_plan(struct arena *arena, size_t size, uint32_t *offset)
{
	*offset = 0;
	if (size >= arena->settings.plan_space - arena->plans_used)
		return NULL;
	*offset = arena->plans_used;
	arena->plans_used += (size + PLAN_ALIGNMENT - 1) / PLAN_ALIGNMENT * PLAN_ALIGNMENT;
	STORE(arena->session->plans_used, arena->plans_used);
	return session_plans(arena->session) + *offset;
}

uint32_t arena_rings_used(const struct arena *arena)
{
	uint32_t used = LOAD(arena->session->rings_used);

	return MIN(used, arena->settings.ring_count);
}

const uint64_t *arena_ring_words(const struct arena *arena, uint32_t ring)
{
	return (const uint64_t *)((const char *)arena->session +
				  ring_offset(&arena->settings, ring));
}

bool arena_has_users(const struct arena *arena)
{
	struct shmid_ds status;

	return shmctl(arena->id, IPC_STAT, &status) == 0 && status.shm_nattch > 1;
}

void arena_sleep(struct arena *arena, uint32_t doorbell, uint64_t ns)
{
	struct timespec limit = {.tv_nsec = (long)ns};

	syscall(SYS_futex, &arena->session->doorbell, FUTEX_WAIT, doorbell, &limit);
}

void wake_waiters(uint32_t *futex)
{
	syscall(SYS_futex, futex, FUTEX_WAKE, INT_MAX);
}
