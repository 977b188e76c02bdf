/*
 * A handler arrives at each instruction of a traced call in turn, hooks included, and then returns
 * or jumps out. The processor's trap flag picks the instruction.
 *
 * flags: -mno-red-zone
 * each: return jump
 * stdout: ok=1
 * calls: attempt=421 after=421
 * edges: main>attempt attempt>victim intruder>intruder_work main>after
 */
#include "gauntlet.h"

enum {
	TRAP_FLAG = 0x100,
	ATTEMPTS = 400,
	COLD_STRIDE = 20
};

static sigjmp_buf target;
static volatile int steps_left;
static volatile int intrusions;
static bool jump_out;

TRACED void intruder_work(void)
{
	intrusions++;
}

TRACED void intruder(void)
{
	intruder_work();
	if (jump_out)
		siglongjmp(target, 1);
}

UNTRACED static void on_step(int number, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	const unsigned char *next = (const unsigned char *)registers[REG_RIP];
	/* A system call might block SIGTRAP, and the next step would then be fatal. */
	bool at_system_call = next[0] == 0x0f && next[1] == 0x05;

	(void)number;
	(void)info;
	if (steps_left-- > 0 && !at_system_call)
		return;
	registers[REG_EFL] &= ~TRAP_FLAG;
	intruder();
}

TRACED long victim(long value)
{
	return value + 1;
}

TRACED bool attempt(int steps)
{
	long result;

	steps_left = steps;
	if (steps)
		__asm__ volatile("pushf; orq %0, (%%rsp); popf"
				 :
				 : "i"(TRAP_FLAG)
				 : "memory", "cc");
	result = victim(steps);
	__asm__ volatile("pushf; andq %0, (%%rsp); popf" : : "i"(~TRAP_FLAG) : "memory", "cc");
	return result == steps + 1;
}

TRACED void after(void)
{
}

int main(int argc, char **argv)
{
	struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
	volatile bool ok = true;

	jump_out = MODE("jump");
	sigaction(SIGTRAP, &action, NULL);
	/* Jumps out of the slow first call go on until one is left alone, half way. */
	for (volatile int steps = -ATTEMPTS; steps <= ATTEMPTS;
	     steps += steps < 0 ? COLD_STRIDE : 1) {
		if (!sigsetjmp(target, 1))
			ok &= attempt(abs(steps));
		after();
	}
	printf("ok=%d\n", ok && intrusions > 0);
	fprintf(stderr, "calls: intruder=%d\n", intrusions);
	if (!jump_out)
		fprintf(stderr, "calls: victim=%d\n", ATTEMPTS / COLD_STRIDE + ATTEMPTS + 1);
}
