#include "cmds/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <wordexp.h>

#include "cmds/message.h"

#define DEFAULT_PAGER "less -R"

/* Returns 0 or an errno value. */
static int spawn_words(char *const *words, int input, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t defaults;

	sigemptyset(&defaults);
	sigaddset(&defaults, SIGPIPE);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &defaults);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);

	int failure = posix_spawnp(pid, words[0], &actions, &attributes, words, environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return failure;
}

/* A shell is used only where it is needed, because it would hide that the pager is missing. */
static int spawn_command(const char *command, int input, pid_t *pid)
{
	char *through_shell[] = {"sh", "-c", (char *)command, NULL};
	wordexp_t words;

	if (wordexp(command, &words, WRDE_NOCMD))
		return spawn_words(through_shell, input, pid);

	bool is_simple = words.we_wordc && !strchr(words.we_wordv[0], '=');
	int failure = spawn_words(is_simple ? words.we_wordv : through_shell, input, pid);

	wordfree(&words);
	return failure;
}

bool pager_start(struct pager *pager)
{
	const char *chosen = getenv("PAGER");
	int ends[2];
	pid_t pid;

	if ((chosen && !chosen[strspn(chosen, " \t")]) || pipe2(ends, O_CLOEXEC))
		return false;
	/* Quit if it all fits on one screen, pass colours, and leave the text on the screen. */
	setenv("LESS", "FRX", 0);

	int failure = spawn_command(chosen ?: DEFAULT_PAGER, ends[0], &pid);

	close(ends[0]);
	if (failure) {
		if (chosen)
			say_warning("cannot start the pager '%s': %s; change PAGER", chosen,
				    strerror(failure));
		close(ends[1]);
		return false;
	}
	*pager = (struct pager){.pid = pid, .fd = ends[1]};
	/* Ctrl-C is the pager's. If it ended ftr, the shell and the pager would share the screen.
	 */
	sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_IGN}, &pager->old_interrupt);
	return true;
}

void pager_finish(struct pager *pager)
{
	if (!pager->pid)
		return;
	close(pager->fd);
	while (waitpid(pager->pid, NULL, 0) < 0 && errno == EINTR)
		continue;
	sigaction(SIGINT, &pager->old_interrupt, NULL);
	pager->pid = 0;
}
