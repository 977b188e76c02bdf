/*
 * Calls each function of openings.S with 0 and with 1. With an argument it takes a signal after
 * every instruction, and counts those at which the unwinder cannot find main.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <unwind.h>

#define TRAP_FLAG 0x100

/* clang-format off */
#define DIRECT(X) \
	X(loads_relative) \
	X(compares_relative) \
	X(starts_with_endbr64) \
	X(branches_short) \
	X(branches_far) \
	X(branches_on_rcx) \
	X(jumps_short) \
	X(calls_first) \
	X(calls_through_memory) \
	X(calls_traced) \
	X(calls_library) \
	X(short_and_padded) \
	X(tiny) \
	X(tiny_with_pointer) \
	X(calls_tiny_first) \
	X(loops_to_start) \
	X(loops_to_second) \
	X(switches_to_second) \
	X(computes_goto) \
	X(entered_by_another) \
	X(enters_another) \
	X(splits)
/* clang-format on */

#define DECLARE(name) long name(long);
DIRECT(DECLARE)
DECLARE(tiny_never_named)
DECLARE(jumps_to_reader)

static long (*volatile pointers[])(long) = {tiny_with_pointer, tiny_never_named};
static long results[128];
static long steps;
static long lost_steps;

int main(int argc, char **argv);

static _Unwind_Reason_Code look_for_main(struct _Unwind_Context *context, void *found)
{
	*(bool *)found |= _Unwind_GetRegionStart(context) == (_Unwind_Ptr)main;
	return _URC_NO_REASON;
}

static void on_step(int number)
{
	bool found = false;

	(void)number;
	_Unwind_Backtrace(look_for_main, &found);
	steps++;
	lost_steps += !found;
}

static __attribute__((noinline)) long *call_all(long *next, long argument)
{
#define CALL(name) *next++ = name(argument);
	DIRECT(CALL)
	*next++ = pointers[0](argument) + pointers[1](argument);
	*next++ = (unsigned long)jumps_to_reader(argument) - (unsigned long)call_all < 4096;
	return next;
}

int main(int argc, char **argv)
{
	long *end = call_all(results, 0);

	(void)argv;
	signal(SIGTRAP, on_step);
	if (argc > 1)
		__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
	end = call_all(end, 1);
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TRAP_FLAG);
	for (const long *result = results; result < end; result++)
		printf("%ld ", *result);
	printf("\nstepped=%d lost=%ld\n", steps > 100, lost_steps);
	return 0;
}
