/* What happens once in each program. Hooks that run earlier attach by themselves. */
#include <signal.h>
#include <unistd.h>

#include "libmcount/calibration.h"
#include "libmcount/environment.h"
#include "libmcount/faults.h"
#include "libmcount/loading.h"
#include "libmcount/session.h"
#include "libmcount/task.h"

static void start_child(void)
{
	forget_generation();
	current_writer();
}

static void on_switch_signal(int number)
{
	notice_signal(session, number, read_clock());
}

static void catch_switch_signals(void)
{
	struct sigaction action = {.sa_handler = on_switch_signal, .sa_flags = SA_RESTART};

	for (int number = 1; number <= 64; number++) {
		if (settings.switch_signals >> (number - 1) & 1)
			sigaction(number, &action, NULL);
	}
}

/* It is linked with -z initfirst, so that files are patched before any of their code runs. */
__attribute__((constructor)) static void start(int argc, char **argv, char **envp)
{
	(void)argc;
	(void)argv;
	/* libc's own constructor will do the same. */
	environ = envp;
	if (is_recording())
		follow_loader();
	environment_hide_additions();
	if (!is_recording())
		return;
	translate_faults();
	current_writer();
	pthread_atfork(task_prepare_fork, task_forget_fork, start_child);
	catch_switch_signals();
	calibrate_hooks();
}

/* A program built with -pg starts gprof's timer and writes gmon.out through these. */
EXPORTED void __monstartup(unsigned long low, unsigned long high)
{
	struct writer *writer = current_writer();

	(void)low;
	(void)high;
	if (writer && writer->ring)
		writer_note(writer, NOTE_START_UP, 0);
}

EXPORTED void monstartup(unsigned long low, unsigned long high)
	__attribute__((alias("__monstartup")));

EXPORTED void _mcleanup(void)
{
}

/* What -minstrument-return=call calls. Patching puts an exit hook in its place. */
EXPORTED void __return__(void)
{
}
