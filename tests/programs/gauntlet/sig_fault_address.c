/*
 * A fault's handler finds the instruction where it belongs, and may have it tried again or skipped.
 * A load that comes just after a library call is likely to have moved.
 *
 * stdout: exact=3 loaded=7 skipped=5 same=1
 * calls: load=2 divide=1 on_fault=3
 * edges: main>load
 */
#include "gauntlet.h"

#include <sys/mman.h>
#include <ucontext.h>

#define PAGE 4096
#define SHORT_INSTRUCTION 2
#define MARK(name) \
	".pushsection .rodata; .balign 4; " #name ": .long 1f - . + 0x40000000; .popsection; 1: "
#define MARKED(name) ((greg_t) & (name) + (name)-0x40000000)

/* Each holds the distance to an instruction. A pointer to it would keep that in place. */
extern __attribute__((visibility("hidden"))) const int to_load, to_divide;
static int *page;
static volatile int exact;
static volatile bool skips;

TRACED int load(void)
{
	int value = 5;

	getpid();
	__asm__ volatile(MARK(to_load) "mov (%%rdi), %%eax" : "+a"(value) : "D"(page));
	return value;
}

TRACED void divide(void)
{
	getpid();
	__asm__ volatile("xor %%ecx, %%ecx;" MARK(to_divide) "div %%ecx" : : : "rax", "rcx", "rdx");
}

TRACED void on_fault(int number, siginfo_t *info, void *context)
{
	greg_t *address = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];

	exact += number == SIGFPE
			 ? *address == MARKED(to_divide) && (greg_t)info->si_addr == *address
			 : *address == MARKED(to_load);
	if (skips)
		*address += SHORT_INSTRUCTION;
	else
		mprotect(page, PAGE, PROT_READ);
}

int main(void)
{
	struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
	struct sigaction old;

	page = mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	*page = 7;
	CHECK(sigaction(SIGSEGV, &action, NULL) == 0 && sigaction(SIGFPE, &action, NULL) == 0);
	CHECK(sigaction(SIGSEGV, NULL, &old) == 0);
	mprotect(page, PAGE, PROT_NONE);

	int loaded = load();

	skips = true;
	mprotect(page, PAGE, PROT_NONE);

	int skipped = load();

	divide();
	printf("exact=%d loaded=%d skipped=%d same=%d\n", exact, loaded, skipped,
	       old.sa_sigaction == on_fault);
	return 0;
}
