/*
 * stepped ROUNDS [OFFSET SIZE]...
 *
 * Runs calls of each kind under the trap flag, and unwinds the stack at every instruction. The
 * handler makes traced calls too, so hooks interrupt hooks. With -DONLY_IN_HOOK it unwinds only
 * from inside these functions of the runtime.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#define TRACED __attribute__((noinline, weak))
#define UNTRACED __attribute__((no_instrument_function))
#define TRAP_FLAG 0x100

int main(int argc, char **argv);

static _Unwind_Word frame_of_main;
static char **hooks;
static long steps;
static long lost_steps;

UNTRACED static _Unwind_Reason_Code look_for_main(struct _Unwind_Context *context, void *frame)
{
	if (_Unwind_GetRegionStart(context) == (_Unwind_Ptr)main)
		*(_Unwind_Word *)frame = _Unwind_GetCFA(context);
	return _URC_NO_REASON;
}

TRACED void count_step(void)
{
	steps++;
}

UNTRACED static inline __attribute__((always_inline)) bool is_wanted(const ucontext_t *context)
{
#ifdef ONLY_IN_HOOK
	const char *next = (char *)context->uc_mcontext.gregs[REG_RIP];
	Dl_info symbol = {0};

	dladdr(next, &symbol);
	for (char **hook = hooks; *hook && symbol.dli_fname; hook += 2) {
		const char *start = (char *)symbol.dli_fbase + atol(hook[0]);

		if (strstr(symbol.dli_fname, "libmcount") && next > start &&
		    next < start + atol(hook[1]))
			return true;
	}
	return false;
#else
	return context;
#endif
}

UNTRACED static void on_step(int number, siginfo_t *info, void *context)
{
	_Unwind_Word frame = 0;

	(void)number;
	(void)info;
	if (!is_wanted(context))
		return;
	_Unwind_Backtrace(look_for_main, &frame);
	frame_of_main = frame_of_main ?: frame;
	lost_steps += !frame || frame != frame_of_main;
	count_step();
}

TRACED long leaf(long number)
{
	return number + 1;
}

TRACED long jumps_to_leaf(long number)
{
	return leaf(number + 1);
}

TRACED long jumps_to_library(long number)
{
	return labs(number + 1);
}

TRACED long call_all(long number)
{
	return leaf(number) + labs(number) + jumps_to_leaf(number) + jumps_to_library(number);
}

UNTRACED static inline __attribute__((always_inline)) void set_stepping(bool is_on)
{
	unsigned long flags = __builtin_ia32_readeflags_u64();

	__builtin_ia32_writeeflags_u64(is_on ? flags | TRAP_FLAG : flags & ~TRAP_FLAG);
}

TRACED long step_through(int rounds)
{
	long sum = 0;

	set_stepping(true);
	for (int round = 0; round < rounds; round++)
		sum += call_all(round);
	set_stepping(false);
	return sum;
}

int main(int argc, char **argv)
{
	(void)argc;
	hooks = argv + 2;
	sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO},
		  NULL);

	long sum = step_through(atoi(argv[1]));

	printf("sum=%ld lost=%ld\n", sum, lost_steps);
	fprintf(stderr, "steps=%ld\n", steps);
	return 0;
}
