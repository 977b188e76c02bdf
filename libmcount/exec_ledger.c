#include "libmcount/exec_ledger.h"

#include "libmcount/session.h"
#include "libmcount/task.h"

/* If so, a child of posix_spawn may be what runs in this thread's storage. */
static __thread bool has_tried_exec;

static void set_end(long pid, enum process_end end)
{
	STORE(session->process_ends[(uint32_t)pid % MAX_PIDS], end);
}

/* A filter that the runtime has missed may allow nothing but the exit, so the ring is asked. */
static long pid_at_exit(void)
{
	const struct writer *writer =
		!has_tried_exec && ring_of_thread(thread_pointer()) ? current_writer() : NULL;

	return writer && writer->ring ? writer->ring->pid : SYSCALL(getpid);
}

/* A sanitizer that finds a leak then exits by a system call of its own. */
__attribute__((destructor)) static void note_exit(void)
{
	if (is_recording())
		set_end(pid_at_exit(), END_BY_EXIT);
}

void exec_ledger_starting(bool with_runtime)
{
	if (!is_recording())
		return;
	has_tried_exec = true;
	set_end(SYSCALL(getpid), END_BY_EXEC);
	if (with_runtime)
		ADD(session->execs.begun, 1);
	else
		count_loss(LOST_PROGRAMS);
}

void exec_ledger_failed(bool with_runtime)
{
	if (!is_recording())
		return;
	set_end(SYSCALL(getpid), END_UNKNOWN);
	if (with_runtime)
		ADD(session->execs.failed, 1);
	else
		ADD(session->losses[LOST_PROGRAMS], -1);
}

void exec_ledger_followed(void)
{
	set_end(SYSCALL(getpid), END_UNKNOWN);
	ADD(session->execs.followed, 1);
}

void exec_ledger_exiting(void)
{
	note_exit();
	/* A parent outside the pid namespace will look under another number, and find nothing. */
	if (is_recording() && process.has_foreign_pids && SYSCALL(getppid) == 0)
		ADD(session->execs.unseen_exits, -1);
}
