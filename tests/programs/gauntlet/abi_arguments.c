/*
 * Every argument register, stack arguments, the vector count of a variadic call, and results that
 * come back in two registers or in memory.
 *
 * stdout: bad=0
 * calls: weigh=50000 sum_doubles=50000 two_longs=50000 two_doubles=50000 in_memory=50000
 * edges: main>weigh main>sum_doubles main>in_memory
 */
#include <stdarg.h>

#include "gauntlet.h"

struct longs {
	long first, second;
};

struct doubles {
	double first, second;
};

struct large {
	long items[5];
};

TRACED double weigh(long a, long b, long c, long d, long e, long f, long g, double p, double q,
		    double r, double s, double t, double u, double v, double w, double x)
{
	long whole = a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g;

	return whole + p + 2 * q + 3 * r + 4 * s + 5 * t + 6 * u + 7 * v + 8 * w + 9 * x;
}

TRACED double sum_doubles(int count, ...)
{
	va_list values;
	double sum = 0;

	va_start(values, count);
	while (count--)
		sum += va_arg(values, double);
	va_end(values);
	return sum;
}

TRACED struct longs two_longs(long value)
{
	return (struct longs){value, -value};
}

TRACED struct doubles two_doubles(double value)
{
	return (struct doubles){value, -value};
}

TRACED struct large in_memory(long value)
{
	return (struct large){{[4] = value}};
}

int main(void)
{
	int bad = 0;

	for (int i = 0; i < 50000; i++) {
		struct longs longs = two_longs(i);
		struct doubles doubles = two_doubles(i);

		bad += longs.first != i || longs.second != -i;
		bad += doubles.first != i || doubles.second != -i;
		bad += weigh(i, 2, 3, 4, 5, 6, 7, i, 2, 3, 4, 5, 6, 7, 8, 9) != 2 * i + 423;
		bad += sum_doubles(3, 0.5, 1.5, (double)i) != i + 2;
		bad += in_memory(i).items[4] != i;
	}
	printf("bad=%d\n", bad);
}
