#include "libmcount/session.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <time.h>

#include "arch/x86_64/ticks.h"
#include "libmcount/exec_ledger.h"
#include "libmcount/loader.h"
#include "libmcount/peek.h"
#include "libmcount/strings.h"

#define LONGEST_ASSIGNMENT 64

enum link_state {
	LINK_UNTRIED,
	LINK_ATTACHING,
	LINK_RECORDING,
	LINK_ENDED,
};

struct session *session;
struct site *sites;
struct session_settings settings;
bool scrubs_stack;
struct process process;
char session_assignment[LONGEST_ASSIGNMENT];

/* Alone on a page that the kernel wipes in every kind of fork. The hooks read it. */
union {
	uint64_t value;
	char page[PAGE_BYTES];
} process_generation __attribute__((aligned(PAGE_BYTES)));

static uint32_t link_state;
static int (*vdso_clock_gettime)(clockid_t, struct timespec *);

/* Returns the variable's value. */
static const char *keep_assignment(void)
{
	for (char **entry = initial_environment(); *entry; entry++) {
		const char *value = after_prefix(*entry, SESSION_VARIABLE "=");

		if (value && string_length(*entry) < sizeof(session_assignment)) {
			append_string(session_assignment, *entry);
			return value;
		}
	}
	return NULL;
}

static struct session *map_session(const char *value)
{
	uint64_t id = take_number(&value);
	uint64_t token = take_number(&value);
	long address = SYSCALL(shmat, id, NULL, 0);
	struct session *mapped = (struct session *)address;

	if (syscall_failed(address))
		return NULL;
	if (mapped->magic == SESSION_MAGIC && mapped->token == token)
		return mapped;
	SYSCALL(shmdt, mapped);
	return NULL;
}

static bool is_in_recorders_namespace(void)
{
	struct stat status = {0};

	return SYSCALL(stat, "/proc/self/ns/pid", &status) == 0 &&
	       status.st_ino == settings.pid_namespace;
}

static bool attach(void)
{
	const char *value = keep_assignment();

	session = value ? map_session(value) : NULL;
	if (!session)
		return false;
	settings = session->settings;
	sites = session->sites;
	/* Keeps the rings out of core dumps, and those of others out of reach of wild writes. */
	SYSCALL(madvise, session, settings.size, MADV_DONTDUMP);
	SYSCALL(mprotect, session + 1, settings.size - sizeof(*session), PROT_NONE);
	SYSCALL(madvise, &process_generation, sizeof(process_generation), MADV_WIPEONFORK);

	vdso_clock_gettime = first_definition("__vdso_clock_gettime");
	process.image = new_serial();
	process.has_foreign_pids = !is_in_recorders_namespace();
	exec_ledger_followed();
	ADD(session->losses[LOST_EARLY_CALLS], process.early_calls);
	return true;
}

static NOT_INLINED void attach_once(void)
{
	WITHOUT_SIGNALS;

	if (REPLACE(link_state, LINK_UNTRIED, LINK_ATTACHING))
		STORE(link_state, attach() ? LINK_RECORDING : LINK_ENDED);
	while (LOAD(link_state) == LINK_ATTACHING)
		SYSCALL(sched_yield);
}

bool is_relocated(void)
{
	static const volatile void *const volatile self = &self;

	return self == &self;
}

bool is_recording(void)
{
	if (LOAD(link_state) < LINK_RECORDING && is_relocated())
		attach_once();
	return LOAD(link_state) == LINK_RECORDING;
}

/* The first process to come into a pid namespace is its init, or has its parent outside. */
static NOT_INLINED void start_generation(void)
{
	if (SYSCALL(getpid) == 1 || SYSCALL(getppid) == 0)
		process.has_foreign_pids = true;
	REPLACE(process_generation.value, 0, new_serial());
}

uint64_t current_generation(void)
{
	if (!LOAD(process_generation.value))
		start_generation();
	return process_generation.value;
}

void forget_generation(void)
{
	STORE(process_generation.value, 0);
}

bool is_session_in_reach(void)
{
	const char *value = after_prefix(session_assignment, SESSION_VARIABLE "=");
	struct shmid_ds status = {0};

	return SYSCALL(shmctl, take_number(&value), IPC_STAT, &status) == 0 &&
	       status.shm_segsz == settings.size;
}

uint32_t new_serial(void)
{
	return ADD(session->last_serial, 1);
}

uint64_t read_clock(void)
{
	struct timespec now = {0};

	if (settings.clock == CLOCK_CPU_TICKS)
		return cpu_ticks();
	if (vdso_clock_gettime)
		vdso_clock_gettime(settings.clock, &now);
	else
		SYSCALL(clock_gettime, settings.clock, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

void count_loss(enum runtime_loss loss)
{
	ADD(session->losses[loss], 1);
}

void wake_recorder(void)
{
	ADD(session->doorbell, 1);
	futex_wake(&session->doorbell);
}

bool await_recorder(uint32_t *word, uint32_t old_value)
{
	const uint32_t *owner = (const uint32_t *)&session->recorder_lock;

	if (!(LOAD(*owner) & FUTEX_TID_MASK)) {
		STORE(link_state, LINK_ENDED);
		return false;
	}
	futex_wait(word, old_value);
	return true;
}
