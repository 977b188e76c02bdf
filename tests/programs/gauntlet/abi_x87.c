/*
 * Results on the x87 stack survive, and so do the rounding mode and the exception flags.
 *
 * flags: -lm
 * stdout: bad=0 rounding_kept=1 raised=0
 * calls: halve=100000 both=100000
 * edges: main>halve main>both
 */
#include <complex.h>
#include <fenv.h>

#include "gauntlet.h"

TRACED long double halve(long double value)
{
	return value / 2;
}

TRACED long double complex both(long double value)
{
	return __builtin_complex(value, -value);
}

int main(void)
{
	int bad = 0;

	fesetround(FE_UPWARD);
	feclearexcept(FE_ALL_EXCEPT);
	for (int i = 0; i < 100000; i++) {
		long double beyond_double = 0x1p62L + i;
		long double complex pair = both(beyond_double);

		bad += creall(pair) != beyond_double || cimagl(pair) != -beyond_double;
		bad += halve(beyond_double) * 2 != beyond_double;
	}
	printf("bad=%d rounding_kept=%d raised=%d\n", bad, fegetround() == FE_UPWARD,
	       fetestexcept(FE_ALL_EXCEPT));
}
