/*
 * Sleeps for argv[2] microseconds in nap, and prints the least and the most nanoseconds that this
 * can have taken. Then argv[1] may make a clock step back by some seconds, for this process alone.
 */
#include "../gauntlet/gauntlet.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum {
	UNSUPPORTED = 77
};

static volatile uint64_t cycles_back;

UNTRACED static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Not through libc: a traced library call would read the counter. */
UNTRACED static long set_counter_mode(long mode)
{
	long result = SYS_prctl;

	__asm__ volatile("syscall" : "+a"(result) : "D"(PR_SET_TSC), "S"(mode) : "rcx", "r11");
	return result;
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
