#include "libmcount/exec_ledger.h"

#include "libmcount/session.h"

static void set_own_state(enum exec_state state)
{
	uint32_t pid = SYSCALL(getpid);
	uint8_t old = EXCHANGE(session->exec_states[pid % MAX_PIDS], state);

	ADD(session->losses[LOST_PROGRAMS], (state == EXEC_STARTED) - (old == EXEC_STARTED));
}

void exec_ledger_starting(void)
{
	set_own_state(EXEC_STARTED);
}

void exec_ledger_failed(void)
{
	set_own_state(EXEC_NONE);
}

void exec_ledger_followed(void)
{
	set_own_state(EXEC_FOLLOWED);
}
