/*
 * While one exception unwinds, a destructor throws and catches another.
 *
 * stdout: caught=10 cleaned=10
 * calls: guarded=10 thrower=10 clean_up=10 inner_thrower=10 cleaned_up=10 after=10
 * edges: guarded>thrower guarded>clean_up clean_up>inner_thrower clean_up>cleaned_up main>after
 * unwound: guarded=10 thrower=10 inner_thrower=10 clean_up=0
 */
#include "gauntlet.h"

static int cleaned;

TRACED void inner_thrower()
{
	throw 'x';
}

TRACED void cleaned_up()
{
	cleaned++;
}

TRACED void clean_up()
{
	try {
		inner_thrower();
	} catch (char) {
		cleaned_up();
	}
}

struct guard {
	UNTRACED ~guard()
	{
		clean_up();
	}
};

TRACED void thrower()
{
	throw 1;
}

TRACED void guarded()
{
	guard on_exit;

	thrower();
}

TRACED void after()
{
}

int main()
{
	int caught = 0;

	for (int i = 0; i < 10; i++) {
		try {
			guarded();
		} catch (int) {
			caught++;
		}
		after();
	}
	printf("caught=%d cleaned=%d\n", caught, cleaned);
}
