/*
 * A threaded interpreter: far more tail calls than any stack could hold as frames.
 *
 * except: -O0 -finstrument-functions
 * stdout: value=1000000
 * calls: op_add=1000000 op_subtract=1000000 op_loop=1000000 op_halt=1 after=1
 * edges: op_add>op_subtract op_subtract>op_loop op_loop>op_halt main>after
 */
#include "gauntlet.h"

typedef long operation(int position, long value);

static operation *program[4];

TRACED long op_add(int position, long value)
{
	return program[position + 1](position + 1, value + 3);
}

TRACED long op_subtract(int position, long value)
{
	return program[position + 1](position + 1, value - 2);
}

TRACED long op_loop(int position, long value)
{
	int next = value < 1000000 ? 0 : position + 1;

	return program[next](next, value);
}

TRACED long op_halt(int position, long value)
{
	return position == 3 ? value : -1;
}

TRACED void after(void)
{
}

int main(void)
{
	program[0] = op_add;
	program[1] = op_subtract;
	program[2] = op_loop;
	program[3] = op_halt;
	printf("value=%ld\n", op_add(0, 0));
	after();
}
