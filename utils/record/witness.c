#include "utils/record/witness.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "utils/base/units.h"
#include "utils/record/descriptors.h"
#include "utils/record/process_status.h"

#define NAME "signal-witness"
#define WATCH_PERIOD (20 * NS_PER_MS)

/* `killall ftr` must pass it by, or the signal would seem to have reached the program too. */
static void disguise(void)
{
	uint64_t start;
	uint64_t end;

	if (process_stat_field(getpid(), STAT_ARGUMENTS_START, &start) &&
	    process_stat_field(getpid(), STAT_ARGUMENTS_END, &end) && start < end) {
		char *arguments = (char *)(uintptr_t)start;

		memset(arguments, 0, end - start);
		snprintf(arguments, end - start, NAME);
	}
	prctl(PR_SET_NAME, NAME);
	/* Hides /proc/PID/exe, which pidof goes by. */
	prctl(PR_SET_DUMPABLE, 0);
}

static void serve(pid_t parent, int reports, const sigset_t *signals,
		  const struct witness_role *role)
{
	const struct timespec period = {.tv_nsec = WATCH_PERIOD};

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	close_all_descriptors_but(reports);
	disguise();
	while (getppid() == parent) {
		siginfo_t info;
		int taken = sigtimedwait(signals, &info, role->watch ? &period : NULL);
		uint8_t number = (uint8_t)taken;

		if (taken > 0 && info.si_pid != parent && write(reports, &number, 1) != 1)
			return;
		if (role->watch)
			role->watch(role->context);
	}
}

void witness_init(struct witness *witness, const sigset_t *signals, const struct witness_role *role)
{
	pid_t parent = getpid();
	int ends[2];

	*witness = (struct witness){0};
	if (pipe2(ends, O_CLOEXEC) != 0)
		return;

	pid_t pid = fork();

	if (!pid) {
		serve(parent, ends[1], signals, role);
		_exit(0);
	}
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return;
	}
	/* From here, as the child may not run for a while. */
	if (role->leaves_group)
		setpgid(pid, pid);
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	witness->pid = pid;
	witness->reports = ends[0];
}

void witness_deinit(struct witness *witness)
{
	if (!witness->pid)
		return;
	kill(witness->pid, SIGKILL);
	waitpid(witness->pid, NULL, 0);
	witness_note_end(witness, witness->pid);
}

void witness_note_end(struct witness *witness, pid_t pid)
{
	if (pid != witness->pid)
		return;
	close(witness->reports);
	witness->pid = 0;
}

/* A signal wakes it before the sender's system call returns. */
bool witness_is_idle(const struct witness *witness)
{
	char state = witness->pid ? process_state(witness->pid) : '\0';

	if (state == 'T')
		kill(witness->pid, SIGCONT);
	return state != 'T' && state != 'R' && state != 'D';
}

void witness_listen(struct witness *witness, uint64_t now)
{
	for (uint8_t number; witness->pid && read(witness->reports, &number, 1) == 1;) {
		witness->sightings[number].time = now;
		witness->sightings[number].unmatched++;
	}
}
