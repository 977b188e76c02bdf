/*
 * Sleeps for argv[2] microseconds in nap, and prints the least and the most nanoseconds that this
 * can have taken. Then argv[1] may make a clock step back by some seconds, for this process alone.
 */
#include "../gauntlet/gauntlet.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum {
	UNSUPPORTED = 77
};

static volatile uint64_t cycles_back;
static long (*unseen_prctl)(long option, long argument);

UNTRACED static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* In code that is made here, since ftr stops recording if it sees the counter being turned off. */
UNTRACED static void make_prctl(void)
{
	/* mov $SYS_prctl, %eax; syscall; ret */
	const unsigned char code[] = {0xb8, SYS_prctl, 0, 0, 0, 0x0f, 0x05, 0xc3};
	void *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		exit(UNSUPPORTED);
	unseen_prctl = memcpy(page, code, sizeof(code));
}

UNTRACED static long set_counter_mode(long mode)
{
	return unseen_prctl(PR_SET_TSC, mode);
}

UNTRACED static void emulate_counter(int number, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	bool is_rdtscp = ((const unsigned char *)registers[REG_RIP])[1] == 0x01;
	uint64_t cycles;

	(void)number;
	(void)info;
	set_counter_mode(PR_TSC_ENABLE);
	cycles = __builtin_ia32_rdtsc() - cycles_back;
	set_counter_mode(PR_TSC_SIGSEGV);
	registers[REG_RAX] = (uint32_t)cycles;
	registers[REG_RDX] = cycles >> 32;
	registers[REG_RIP] += is_rdtscp ? 3 : 2;
}

TRACED void step_counter_back(uint64_t cycles)
{
	struct sigaction action = {.sa_sigaction = emulate_counter, .sa_flags = SA_SIGINFO};

	make_prctl();
	sigaction(SIGSEGV, &action, NULL);
	cycles_back = cycles;
	if (set_counter_mode(PR_TSC_SIGSEGV) != 0)
		exit(UNSUPPORTED);
}

TRACED void step_monotonic_back(void)
{
	if (unshare(CLONE_NEWUSER | CLONE_NEWTIME) != 0 ||
	    dprintf(open("/proc/self/timens_offsets", O_WRONLY), "monotonic -5 0") < 0 ||
	    setns(open("/proc/self/ns/time_for_children", O_RDONLY), CLONE_NEWTIME) != 0)
		exit(UNSUPPORTED);
}

TRACED long nap(long microseconds)
{
	long start = now();

	usleep(microseconds);
	return now() - start;
}

TRACED void work(void)
{
}

int main(int argc, char **argv)
{
	long start = now();
	long least = nap(atol(argv[2]));

	printf("%ld %ld\n", least, now() - start);
	if (MODE("counter_far"))
		step_counter_back(10000000000);
	if (MODE("counter_near"))
		step_counter_back(1000000);
	if (MODE("monotonic"))
		step_monotonic_back();
	for (int i = 0; i < 100; i++)
		work();
	/* A leap forward again, as when a thread returns to the first processor. */
	cycles_back = 0;
	work();
}
