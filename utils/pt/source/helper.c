#include "utils/pt/source/helper.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>

#define TICK_US 20000

/* In memory that both processes share. */
struct report {
	struct source_outcome outcome;
	char problem[512];
	bool is_complete;
};

struct helper_source {
	struct pt_source source;
	struct report *report;
	pid_t pid;
	int socket;
};

static bool is_hung_up(int socket, int timeout)
{
	struct pollfd watched = {.fd = socket, .events = POLLRDHUP};

	return poll(&watched, 1, timeout) > 0;
}

bool helper_must_stop(const struct helper *helper)
{
	return is_hung_up(helper->socket, 0);
}

static void on_tick(int number)
{
	(void)number;
}

static void start_ticking(void)
{
	struct itimerval timer = {{.tv_usec = TICK_US}, {.tv_usec = TICK_US}};
	sigset_t tick;

	sigemptyset(&tick);
	sigaddset(&tick, SIGALRM);
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick}, NULL);
	sigprocmask(SIG_UNBLOCK, &tick, NULL);
	setitimer(ITIMER_REAL, &timer, NULL);
}

static void serve(const struct helper_work *work, int socket, struct report *report)
{
	struct helper helper = {.socket = socket};
	pid_t program;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	if (recv(socket, &program, sizeof(program), MSG_WAITALL) != sizeof(program))
		return;

	struct error *error = work->attach(work->context, program);

	if (error) {
		snprintf(report->problem, sizeof(report->problem), "%s", error->message);
		error_destroy(error);
		return;
	}
	send(socket, "", 1, MSG_NOSIGNAL);
	start_ticking();
	work->run(work->context, &helper);
	report->outcome = helper.outcome;
}

static int execute(void *context, const char *path, char *const *argv, char *const *environment)
{
	const struct helper_source *source = context;
	pid_t self = getpid();
	char answer;

	/* Under Yama, only ancestors may trace a process unasked. */
	prctl(PR_SET_PTRACER, source->pid);
	send(source->socket, &self, sizeof(self), MSG_NOSIGNAL);
	if (TEMP_FAILURE_RETRY(recv(source->socket, &answer, 1, 0)) != 1)
		return ECANCELED;
	execvpe(path, argv, environment);
	return errno;
}

static bool is_busy(struct pt_source *base)
{
	return !is_hung_up(((struct helper_source *)base)->socket, 0);
}

static struct error *finish(struct pt_source *base, struct source_outcome *outcome)
{
	AUTO_FREE struct helper_source *source = (struct helper_source *)base;
	struct report *report = source->report;
	struct error *error = NULL;

	shutdown(source->socket, SHUT_WR);
	while (!is_hung_up(source->socket, -1))
		continue;
	waitpid(source->pid, NULL, 0);
	*outcome = report->outcome;
	if (!report->is_complete)
		outcome->write_failure = EOWNERDEAD;
	if (*report->problem)
		error = error_create(ERROR_UNSUPPORTED, "%s", report->problem);
	close(source->socket);
	munmap(report, sizeof(*report));
	return error;
}

static struct error *fork_helper(const struct helper_work *work, struct helper_source *source)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return error_from_errno("cannot start the tracing process");

	AUTO_CLOSE int theirs = ends[1];

	source->socket = ends[0];
	source->pid = fork();
	if (source->pid > 0)
		return NULL;
	close(ends[0]);
	if (source->pid < 0)
		return error_from_errno("cannot start the tracing process");
	serve(work, theirs, source->report);
	source->report->is_complete = true;
	_exit(EXIT_SUCCESS);
}

struct error *helper_source_create(const struct helper_work *work, struct pt_source **source)
{
	AUTO_FREE struct helper_source *made = xcalloc(1, sizeof(*made));

	made->source = (struct pt_source){{execute, made}, is_busy, finish};
	made->report = mmap(NULL, sizeof(*made->report), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (made->report == MAP_FAILED)
		return error_from_errno("cannot start the tracing process");

	struct error *error = fork_helper(work, made);

	if (error)
		munmap(made->report, sizeof(*made->report));
	else
		*source = &TAKE(made)->source;
	return error;
}
