/* Stand-ins for the functions that wait for a child: only its parent can learn how it ended. */
#include <sys/wait.h>

#include "libmcount/loader.h"
#include "libmcount/session.h"

static pid_t waited(pid_t pid, const int *status)
{
	if (pid > 0 && is_recording())
		notice_end(session, pid, *status);
	return pid;
}

#define WAIT(name, ...)                                    \
	({                                                 \
		int unwanted_ = 0;                         \
		stat_loc = stat_loc ?: &unwanted_;         \
		waited(REAL(name)(__VA_ARGS__), stat_loc); \
	})

EXPORTED pid_t wait(int *stat_loc)
{
	return WAIT(wait, stat_loc);
}

EXPORTED pid_t waitpid(pid_t pid, int *stat_loc, int options)
{
	return WAIT(waitpid, pid, stat_loc, options);
}

EXPORTED pid_t wait3(int *stat_loc, int options, struct rusage *usage)
{
	return WAIT(wait3, stat_loc, options, usage);
}

EXPORTED pid_t wait4(pid_t pid, int *stat_loc, int options, struct rusage *usage)
{
	return WAIT(wait4, pid, stat_loc, options, usage);
}

EXPORTED int waitid(idtype_t idtype, id_t id, siginfo_t *infop, int options)
{
	int failure = REAL(waitid)(idtype, id, infop, options);

	if (failure || !infop || options & WNOWAIT)
		return failure;
	if (infop->si_code == CLD_EXITED)
		waited(infop->si_pid, &(int){W_EXITCODE(infop->si_status, 0)});
	else if (infop->si_code == CLD_KILLED || infop->si_code == CLD_DUMPED)
		waited(infop->si_pid, &(int){W_EXITCODE(0, infop->si_status)});
	return 0;
}
