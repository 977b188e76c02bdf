/*
 * Fibers on a hand-written switch, which no tracer can interpose. They never finish. Their stacks
 * are far apart, or small and side by side.
 *
 * each: large small
 * stdout: sum=30
 * calls: fiber_main=2 work=20 fiber_yield=20 fiber_resume=20
 * edges: main>fiber_resume fiber_main>work fiber_main>fiber_yield
 * unwound: fiber_main=0 fiber_yield=0 fiber_resume=0
 */
#include "gauntlet.h"

void switch_stack(void **save, void *load);

__asm__(".text\n"
	"switch_stack:\n"
	"	push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
	"	mov %rsp, (%rdi)\n"
	"	mov %rsi, %rsp\n"
	"	pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
	"	ret\n");

static void *home, *saved[2];
static int current, sum;

TRACED void fiber_yield(void)
{
	switch_stack(&saved[current], home);
}

TRACED void fiber_resume(int fiber)
{
	current = fiber;
	switch_stack(&home, saved[fiber]);
}

TRACED void work(int value)
{
	sum += value;
}

TRACED void fiber_main(void)
{
	int share = current + 1;

	for (;;) {
		work(share);
		fiber_yield();
	}
}

int main(int argc, char **argv)
{
	size_t size = MODE("small") ? 1 << 14 : 1 << 18;

	for (int i = 0; i < 2; i++) {
		char *stack = calloc(1, size);
		void **top = (void **)(stack + size);

		top[-2] = fiber_main;
		saved[i] = top - 8;
	}
	for (int i = 0; i < 20; i++)
		fiber_resume(i % 2);
	printf("sum=%d\n", sum);
}
