/*
 * Untraced code is the target of a longjmp, and then calls from deeper than the calls that it left.
 *
 * except: -P.
 * stdout: errors=10
 * calls: script=10 fail=10 on_error=10
 * edges: main>script script>fail main>on_error
 * unwound: script=10 fail=10 on_error=0
 */
#include "gauntlet.h"

static jmp_buf protected_call;
static volatile int errors;

TRACED void fail(void)
{
	longjmp(protected_call, 1);
}

TRACED void script(void)
{
	fail();
	errors = -1;
}

TRACED void on_error(void)
{
	errors++;
}

UNTRACED __attribute__((noinline)) static void report_error(void)
{
	volatile char message[1024];

	on_error();
	message[0] = 0;
}

UNTRACED __attribute__((noinline)) static void interpret(void)
{
	if (__builtin_expect(!setjmp(protected_call), 1))
		script();
	else
		report_error();
}

int main(void)
{
	for (int i = 0; i < 10; i++)
		interpret();
	printf("errors=%d\n", errors);
}
