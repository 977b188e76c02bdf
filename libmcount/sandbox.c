#include "libmcount/sandbox.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "libmcount/peek.h"
#include "libmcount/seccomp_filter.h"
#include "libmcount/session.h"
#include "libmcount/strings.h"
#include "libmcount/task.h"

#define MAX_FILTERS 64
/* The kernel allows a thread no more. */
#define MAX_STEPS 32768

struct kept_filter {
	bool is_in_force;
	uint16_t length; /* with no steps, it allows nothing */
	const struct sock_filter *steps;
};

uint32_t sandbox_filter_count;
static struct kept_filter filters[MAX_FILTERS];
static struct sock_filter all_steps[MAX_STEPS];
static uint32_t steps_used;
static bool has_lost_track;
static bool was_locked_out;

/* In the order of their severity. */
enum verdict {
	ALLOWED,
	FAILS,
	KILLS,
};

static enum verdict verdict_of(uint32_t action)
{
	if (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG)
		return ALLOWED;
	return action == SECCOMP_RET_ERRNO ? FAILS : KILLS;
}

static enum verdict judge(struct seccomp_data call)
{
	uint32_t count = MIN(LOAD(sandbox_filter_count), MAX_FILTERS);
	enum verdict worst = LOAD(has_lost_track) ? KILLS : ALLOWED;

	call.arch = SYSCALL_ARCHITECTURE;
	call.instruction_pointer = (uintptr_t)sandboxed_syscall;
	for (const struct kept_filter *filter = filters; filter < filters + count; filter++) {
		if (!LOAD(filter->is_in_force))
			continue;

		uint32_t action = run_seccomp_filter(filter->steps, filter->length, &call);

		worst = MAX(worst, verdict_of(action));
	}
	return worst;
}

long sandboxed_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	struct seccomp_data call = {.nr = (int)number, .args = {a, b, c, d, e, f}};

	return judge(call) == ALLOWED ? raw_syscall(number, a, b, c, d, e, f) : -EPERM;
}

/* False for what the kernel will reject: libseccomp probes for features that way. */
static bool read_program(struct sock_fprog *program, uintptr_t address)
{
	if (!is_readable(address, sizeof(*program)))
		return false;
	*program = *(const struct sock_fprog *)address;
	return program->len && program->len <= BPF_MAXINSNS &&
	       is_readable((uintptr_t)program->filter, program->len * sizeof(*program->filter));
}

void sandbox_prepare(void)
{
	current_writer();
}

struct kept_filter *sandbox_expect(unsigned long mode, uintptr_t address)
{
	struct sock_fprog program = {0};

	if (mode != SECCOMP_MODE_STRICT && !is_locked_out() && !read_program(&program, address))
		return NULL;
	sandbox_prepare();

	uint32_t index = ADD(sandbox_filter_count, 1) - 1;
	uint32_t end = ADD(steps_used, program.len);
	struct sock_filter *steps =
		index < MAX_FILTERS && end <= MAX_STEPS ? all_steps + end - program.len : NULL;

	if (!steps) {
		STORE(has_lost_track, true);
		lock_out_runtime();
		return NULL;
	}
	filters[index].length = program.len;
	filters[index].steps = steps;
	copy_bytes(steps, program.filter, program.len * sizeof(*program.filter));
	STORE(filters[index].is_in_force, true);
	return &filters[index];
}

/* The runtime blocks signals with it, and finds out what memory it may read. */
static bool allows_signal_masks(void)
{
	static const int ways[] = {SIG_BLOCK, SIG_SETMASK, -1};

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		struct seccomp_data call = {.nr = SYS_rt_sigprocmask,
					    .args = {ways[i], PAGE_BYTES, 0, sizeof(uint64_t)}};

		if (judge(call) != ALLOWED)
			return false;
	}
	return true;
}

void sandbox_settle(struct kept_filter *filter, bool is_installed)
{
	if (filter && !is_installed)
		STORE(filter->is_in_force, false);
	else if (filter && !allows_signal_masks())
		lock_out_runtime();
}

bool sandbox_spares_new_runtime(void)
{
	/* Every call that the runtime makes, with the arguments that filters tend to look at. */
	static const struct seccomp_data calls[] = {
		{.nr = SYS_faccessat},
		{.nr = SYS_clock_gettime},
		{.nr = SYS_futex, .args[1] = FUTEX_WAIT},
		{.nr = SYS_futex, .args[1] = FUTEX_WAKE},
		{.nr = SYS_getgid},
		{.nr = SYS_getpid},
		{.nr = SYS_getppid},
		{.nr = SYS_getrlimit},
		{.nr = SYS_gettid},
		{.nr = SYS_getuid},
		{.nr = SYS_madvise, .args[2] = MADV_DONTDUMP},
		{.nr = SYS_madvise, .args[2] = MADV_WIPEONFORK},
		{.nr = SYS_mlock},
		{.nr = SYS_mlock2},
		{.nr = SYS_mprotect, .args[2] = PROT_READ | PROT_WRITE | PROT_EXEC},
		{.nr = SYS_munlock},
		{.nr = SYS_munlockall},
		{.nr = SYS_prctl, .args[0] = PR_GET_NAME},
		{.nr = SYS_process_vm_readv},
		{.nr = SYS_pwrite64},
		{.nr = SYS_sched_yield},
		{.nr = SYS_shmat},
		{.nr = SYS_shmctl},
		{.nr = SYS_shmdt},
		{.nr = SYS_stat},
		{.nr = SYS_tkill},
	};

	/* Reading counters takes many more. */
	if (settings.counters && LOAD(sandbox_filter_count))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		if (judge(calls[i]) == KILLS)
			return false;
	}
	return allows_signal_masks();
}

void lock_out_runtime(void)
{
	if (EXCHANGE(was_locked_out, true) || !is_recording())
		return;
	count_loss(LOST_TO_SANDBOX);
	/* Takes this thread off the fast path, which reads the clock. */
	current_writer();
}

bool is_locked_out(void)
{
	return LOAD(was_locked_out);
}
