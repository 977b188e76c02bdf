#include "libmcount/exec_ledger.h"

#include "libmcount/session.h"

static uint8_t *state_of(long pid)
{
	return &session->exec_states[pid % MAX_PIDS];
}

static void set_own_state(enum exec_state state)
{
	uint8_t old = EXCHANGE(*state_of(SYSCALL(getpid)), state);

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

void exec_ledger_spawned(int pid)
{
	if (REPLACE(*state_of(pid), EXEC_NONE, EXEC_STARTED))
		count_loss(LOST_PROGRAMS);
}

void exec_ledger_followed(void)
{
	set_own_state(EXEC_FOLLOWED);
}
