#include "utils/record/child.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define EXIT_CANNOT_RUN 127

void child_init(struct child *child, uint64_t more_signals)
{
	static const int passed_on[] = {SIGINT,  SIGTERM, SIGHUP, SIGQUIT,
					SIGUSR1, SIGUSR2, SIGALRM};

	*child = (struct child){0};
	sigemptyset(&child->caught);
	for (size_t i = 0; i < ARRAY_SIZE(passed_on); i++)
		sigaddset(&child->caught, passed_on[i]);
	for (int number = 1; number <= 64; number++) {
		if (more_signals >> (number - 1) & 1)
			sigaddset(&child->caught, number);
	}

	/* A full disk or a closed stderr must not end the recorder. */
	sigset_t blocked = child->caught;

	sigaddset(&blocked, SIGXFSZ);
	sigaddset(&blocked, SIGPIPE);
	sigprocmask(SIG_BLOCK, &blocked, &child->old_mask);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child->old_child_action);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void child_deinit(struct child *child)
{
	sigset_t late = child->caught;

	sigaddset(&late, SIGXFSZ);
	sigaddset(&late, SIGPIPE);
	while (sigtimedwait(&late, NULL, &(struct timespec){0}) > 0)
		continue;
	prctl(PR_SET_CHILD_SUBREAPER, 0);
	sigprocmask(SIG_SETMASK, &child->old_mask, NULL);
}

static bool is_overridden(const char *entry, const string_vector *assignments)
{
	vector_for_each(assignment, assignments) {
		if (strncmp(entry, *assignment, strcspn(*assignment, "=") + 1) == 0)
			return true;
	}
	return false;
}

/* The strings are borrowed. */
static char **make_environment(const string_vector *assignments)
{
	string_vector entries = {0};

	for (char **entry = environ; *entry; entry++) {
		if (!is_overridden(*entry, assignments))
			vector_push(&entries, *entry);
	}
	vector_for_each(assignment, assignments)
		vector_push(&entries, *assignment);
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
	pid_t pid = wait4(-1, &status, WNOHANG | __WALL, &usage);

	child->has_no_descendants = pid < 0 && errno == ECHILD;
	if (pid == child->pid && !child->has_exited && !WIFSTOPPED(status)) {
		child->has_exited = true;
		child->wait_status = status;
		child->usage = usage;
	}
	return pid > 0 && !WIFSTOPPED(status) ? pid : 0;
}

bool child_next_signal(const struct child *child, siginfo_t *info)
{
	return sigtimedwait(&child->caught, info, &(struct timespec){0}) > 0;
}

void child_pass_signal(const struct child *child, const siginfo_t *info)
{
	bool is_from_keyboard = info->si_code == SI_KERNEL &&
				(info->si_signo == SIGINT || info->si_signo == SIGQUIT);
	bool is_from_program = info->si_code == SI_USER && info->si_pid == child->pid;

	if (!is_from_program && !(is_from_keyboard && getpgid(child->pid) == getpgrp()))
		kill(child->pid, info->si_signo);
}
