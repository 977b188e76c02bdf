/* What happens once in each program. Hooks that run earlier attach by themselves. */
#include "libmcount/environment.h"
#include "libmcount/library_calls.h"
#include "libmcount/modules.h"
#include "libmcount/session.h"
#include "libmcount/task.h"

static void start_child(void)
{
	forget_generation();
	current_writer();
}

__attribute__((constructor)) static void start(void)
{
	bool is_attached = current_writer() != NULL;

	environment_hide_additions();
	if (!is_attached)
		return;
	pthread_atfork(task_prepare_fork, task_forget_fork, start_child);
	hook_library_calls(module_holding(loaded_program().dynamic));
}

/* A program built with -pg starts gprof's timer and writes gmon.out through these. */
EXPORTED void __monstartup(unsigned long low, unsigned long high)
{
	(void)low;
	(void)high;
}

EXPORTED void monstartup(unsigned long low, unsigned long high)
	__attribute__((alias("__monstartup")));

EXPORTED void _mcleanup(void)
{
}

/* ASan refuses to start after a preloaded library, unless it is told that this is fine. */
EXPORTED const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
