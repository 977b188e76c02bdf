/* Every kind of branch and every way of leaving a function, with nothing left to chance. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

#define OWN __attribute__((noinline))

static volatile long sink;
static sigjmp_buf escape;
static volatile char *guarded;

OWN long own_fibonacci(int n)
{
	return n < 2 ? n : own_fibonacci(n - 1) + own_fibonacci(n - 2);
}

OWN long own_tail(int n)
{
	sink++;
	return own_fibonacci(n);
}

OWN void own_switch(int n)
{
	switch (n) {
	case 0:
		sink += 3;
		break;
	case 1:
		sink *= 5;
		break;
	case 2:
		sink ^= 9;
		break;
	case 3:
		sink -= 2;
		break;
	case 4:
		sink >>= 1;
		break;
	default:
		sink = 0;
	}
}

OWN void own_repeat(size_t size)
{
	char bytes[64];
	char *to = bytes;

	__asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
}

/* The move faults unless the stack is aligned as the ABI says. */
OWN void own_signal(int number)
{
	char aligned[16] __attribute__((aligned(16)));

	__asm__ volatile("movaps %%xmm0, %0" : "=m"(aligned));
	sink += number;
}

OWN void own_repair(int number)
{
	sink += number;
	mprotect((void *)guarded, 1, PROT_READ | PROT_WRITE);
}

OWN void own_fault(void)
{
	sink++;
	*guarded = 1;
	sink++;
}

OWN void own_trap(void)
{
	__asm__ volatile("int3");
	sink++;
}

OWN void own_jump(int depth)
{
	if (depth > 0)
		own_jump(depth - 1);
	else if (!depth)
		siglongjmp(escape, 1);
	sink++;
}

int main(void)
{
	long (*volatile indirect)(int) = own_tail;
	void (*volatile handler)(int) = own_signal;

	guarded = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	signal(SIGUSR1, own_signal);
	signal(SIGTRAP, own_signal);
	signal(SIGSEGV, own_repair);
	own_trap();
	for (int i = 0; i < 6; i++)
		own_switch(i);
	own_repeat(0);
	own_repeat(40);
	raise(SIGUSR1);
	handler(0);
	own_fault();
	if (!sigsetjmp(escape, 1))
		own_jump(3);
	return indirect(10) != 55;
}
