#include "utils/record/child.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "utils/base/monotonic.h"
#include "utils/record/process_status.h"

#define EXIT_CANNOT_RUN 127
/* Once woken for other processes, ftr serves them until they have been quiet for this long. */
#define QUIET_TIME (100 * NS_PER_MS)

void child_init(struct child *child)
{
	*child = (struct child){0};
	sigfillset(&child->caught);
	sigprocmask(SIG_BLOCK, &child->caught, &child->old_mask);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child->old_child_action);
}

static bool next_signal(const struct child *child, siginfo_t *info)
{
	return sigtimedwait(&child->caught, info, &(struct timespec){0}) > 0;
}

void child_deinit(struct child *child)
{
	relay_deinit(&child->relay);
	for (siginfo_t late; next_signal(child, &late);)
		continue;
	sigprocmask(SIG_SETMASK, &child->old_mask, NULL);
}

static void assign(string_vector *entries, char *assignment)
{
	for (size_t i = entries->count; i--;) {
		if (strncmp(entries->items[i], assignment, strcspn(assignment, "=") + 1) == 0) {
			entries->items[i] = assignment;
			return;
		}
	}
	vector_push(entries, assignment);
}

/* The strings are borrowed. */
static char **make_environment(const string_vector *assignments)
{
	string_vector entries = {0};

	for (char **entry = environ; *entry; entry++)
		vector_push(&entries, *entry);
	vector_for_each(assignment, assignments)
		assign(&entries, *assignment);
	vector_push(&entries, NULL);
	return entries.items;
}

/* Returns errno. Like a shell, execvpe hands a file without `#!` to /bin/sh. */
static int become_program(const struct child *child, const struct launch *launch, const char *path,
			  char **environment)
{
	if (launch->without_randomization)
		personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
	sigaction(SIGCHLD, &child->old_child_action, NULL);
	sigprocmask(SIG_SETMASK, &child->old_mask, NULL);
	if (launch->launcher)
		return launch->launcher->execute(launch->launcher->context, path, launch->argv,
						 environment);
	execvpe(path, launch->argv, environment);
	return errno;
}

/* The child reads one byte, or else the end of the line if ftr has given up or died. */
static void await_parent(const int ends[2])
{
	char byte;

	close(ends[0]);
	if (read(ends[1], &byte, sizeof(byte)) != sizeof(byte))
		_exit(EXIT_CANNOT_RUN);
}

static struct error *prepare_child(const struct child *child, const struct launch *launch, int line)
{
	struct error *error = launch->prepare(launch->context, child->pid);

	if (!error && write(line, "", 1) == 1)
		return NULL;
	error = error ?: error_from_errno("cannot start '%s'", launch->path);
	shutdown(line, SHUT_RDWR);
	waitpid(child->pid, NULL, 0);
	return error;
}

/* The child writes errno to the line if it cannot run the program. */
static pid_t spawn(const struct child *child, const struct launch *launch, const char *path,
		   char **environment, const int ends[2])
{
	/* NOLINTBEGIN(clang-analyzer-unix.Vfork): the plain child only makes system calls */
	pid_t pid = launch->prepare || launch->launcher ? fork() : vfork();

	if (pid)
		return pid;
	if (launch->prepare)
		await_parent(ends);

	int failure = become_program(child, launch, path, environment);

	_exit(write(ends[1], &failure, sizeof(failure)) > 0 ? EXIT_CANNOT_RUN : EXIT_FAILURE);
	/* NOLINTEND(clang-analyzer-unix.Vfork) */
}

struct error *child_start(struct child *child, const struct launch *launch)
{
	AUTO_FREE char **environment = make_environment(launch->assignments);
	AUTO_FREE char *path =
		xasprintf("%s%s", strchr(launch->path, '/') ? "" : "./", launch->path);
	int failure = 0;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return error_from_errno("cannot start '%s'", launch->path);
	child->pid = spawn(child, launch, path, environment, ends);
	if (child->pid < 0)
		failure = errno;
	close(ends[1]);

	AUTO_CLOSE int line = ends[0];

	/* Not sooner, or they could witness a signal that the program never got. */
	if (!failure)
		relay_init(&child->relay, child->pid, &child->caught, launch->demand);
	if (!failure && launch->prepare)
		TRY(prepare_child(child, launch, line));
	if (!failure && read(line, &failure, sizeof(failure)) > 0)
		waitpid(child->pid, NULL, 0);
	errno = failure;
	if (failure == ENOENT)
		return error_from_errno("cannot start the interpreter or loader that '%s' names",
					launch->path);
	return failure ? error_from_errno("cannot start '%s'", launch->path) : NULL;
}

pid_t child_reap(struct child *child)
{
	struct rusage usage;
	int status;

	for (pid_t pid;
	     (pid = wait4(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WALL, &usage)) > 0;) {
		bool is_program = pid == child->pid && !child->has_exited;

		if (is_program) {
			child->stop_signal = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
			child->has_shown_stop = false;
		}
		if (WIFSTOPPED(status) || WIFCONTINUED(status))
			continue;
		if (is_program) {
			child->has_exited = true;
			child->wait_status = status;
			child->usage = usage;
		}
		witness_note_end(&child->relay.in_group, pid);
		witness_note_end(&child->relay.outside, pid);
		return pid;
	}
	return 0;
}

/* It tells of ftr's own children, limits or writes: a full disk must not end the program. */
static bool is_about_ftr(const siginfo_t *info)
{
	if (info->si_signo == SIGCHLD || info->si_signo == SIGXCPU)
		return info->si_code > 0;
	return (info->si_signo == SIGPIPE || info->si_signo == SIGXFSZ) && info->si_pid == getpid();
}

static void take_own_signal(struct child *child, int number)
{
	if (is_stop_signal(number))
		stop_by_signal(number);
	if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT)
		child->is_interrupted = true;
}

void child_take_signals(struct child *child, signal_taker *take, void *context)
{
	uint64_t now = monotonic_ns();

	relay_listen(&child->relay, now);
	for (siginfo_t info; next_signal(child, &info);) {
		if (is_about_ftr(&info) || (take && take(context, info.si_signo)))
			continue;
		if (child->has_exited)
			take_own_signal(child, info.si_signo);
		else
			relay_hold(&child->relay, &info, now);
	}
	if (!child->has_exited)
		relay_pass_on(&child->relay);
}

bool child_wants_stop(const struct child *child, uint64_t last_activity)
{
	if (!child->stop_signal || child->relay.held.count)
		return false;
	return !child->has_shown_stop ||
	       monotonic_ns() > MAX(last_activity, child->resume_time) + QUIET_TIME;
}

void child_stop_too(struct child *child)
{
	if (process_is_stopped(child->pid))
		relay_stop_with_program(&child->relay, child->stop_signal);
	child->has_shown_stop = true;
	child->resume_time = monotonic_ns();
}
