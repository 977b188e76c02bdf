/*
 * Every form of longjmp. Fortified builds turn them into __longjmp_chk.
 *
 * flags:
 * flags: -D_FORTIFY_SOURCE=2 -fno-plt
 * each: longjmp _longjmp siglongjmp builtin
 * stdout: jumps=10
 * calls: dive=40 after=10
 * edges: main>after
 * unwound: dive=40 after=0 main=0
 */
#include "gauntlet.h"

static sigjmp_buf target;
static void *builtin_target[5];
static int jumps;

TRACED void dive(int levels, int argc, char **argv)
{
	if (levels)
		dive(levels - 1, argc, argv);
	else if (MODE("longjmp"))
		longjmp(target, 1);
	else if (MODE("_longjmp"))
		_longjmp(target, 1);
	else if (MODE("siglongjmp"))
		siglongjmp(target, 1);
	else if (MODE("builtin"))
		__builtin_longjmp(builtin_target, 1);
	puts("unreachable");
}

TRACED void after(void)
{
	jumps++;
}

int main(int argc, char **argv)
{
	while (jumps < 10) {
		if (MODE("builtin")) {
			if (!__builtin_setjmp(builtin_target))
				dive(3, argc, argv);
		} else if (MODE("siglongjmp")) {
			if (!sigsetjmp(target, 1))
				dive(3, argc, argv);
		} else if (!_setjmp(target)) {
			dive(3, argc, argv);
		}
		after();
	}
	printf("jumps=%d\n", jumps);
}
