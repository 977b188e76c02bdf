#include "utils/pt/source/step/scratch.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYSCALL_CODE 0x050f
#define SYSCALL_STOP (SIGTRAP | 0x80)

struct errand {
	int32_t pid;
	bool owes_stop; /* SIGSTOP cannot be blocked, so it is sent again afterwards */
};

/* Runs to the next start or end of a system call. */
static bool advance(struct errand *errand)
{
	for (;;) {
		int status = 0;

		ptrace(PTRACE_SYSCALL, errand->pid, NULL, NULL);
		if (TEMP_FAILURE_RETRY(waitpid(errand->pid, &status, __WALL)) < 0 ||
		    !WIFSTOPPED(status))
			return false;
		if (WSTOPSIG(status) == SIGSTOP)
			errand->owes_stop = true;
		else if (status >> 16 != PTRACE_EVENT_STOP)
			return WSTOPSIG(status) == SYSCALL_STOP;
	}
}

static uint64_t call_mmap(struct errand *errand, struct user_regs_struct registers)
{
	registers.rax = SYS_mmap;
	registers.rdi = 0;
	registers.rsi = SCRATCH_SLOTS * SCRATCH_SLOT_SIZE;
	registers.rdx = PROT_READ | PROT_EXEC;
	registers.r10 = MAP_PRIVATE | MAP_ANONYMOUS;
	registers.r8 = -1;
	registers.r9 = 0;
	ptrace(PTRACE_SETREGS, errand->pid, NULL, &registers);

	bool has_entered = advance(errand);

	if (!has_entered || !advance(errand) ||
	    ptrace(PTRACE_GETREGS, errand->pid, NULL, &registers) != 0)
		return 0;
	return (int64_t)registers.rax < 0 ? 0 : registers.rax;
}

/* The program's first instruction is a system call for a moment. */
static uint64_t map_at_entry(struct errand *errand)
{
	struct user_regs_struct start;

	if (!advance(errand) || ptrace(PTRACE_GETREGS, errand->pid, NULL, &start) != 0)
		return 0;

	long code = ptrace(PTRACE_PEEKTEXT, errand->pid, start.rip, NULL);

	if (ptrace(PTRACE_POKETEXT, errand->pid, start.rip, (long)SYSCALL_CODE) != 0)
		return 0;

	uint64_t address = call_mmap(errand, start);

	ptrace(PTRACE_POKETEXT, errand->pid, start.rip, code);
	ptrace(PTRACE_SETREGS, errand->pid, NULL, &start);
	return address;
}

uint64_t scratch_map(int32_t pid)
{
	struct errand errand = {.pid = pid};
	uint64_t all_signals = UINT64_MAX;
	uint64_t blocked = 0;

	ptrace(PTRACE_GETSIGMASK, pid, sizeof(blocked), &blocked);
	ptrace(PTRACE_SETSIGMASK, pid, sizeof(all_signals), &all_signals);

	uint64_t address = map_at_entry(&errand);

	ptrace(PTRACE_SETSIGMASK, pid, sizeof(blocked), &blocked);
	if (errand.owes_stop)
		kill(pid, SIGSTOP);
	return address;
}
