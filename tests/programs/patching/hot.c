/*
 * hot THREADS [SECONDS [writable]]
 *
 * Threads call `hot` until a call of it stays out of the runtime, for SECONDS at most. Then they go
 * on, and now and then call `rare`, which calls it too. `writable` makes the code so, and writes to
 * it at the end.
 */
#define _GNU_SOURCE
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define TRACED __attribute__((noipa, aligned(64)))
#define UNTRACED __attribute__((no_instrument_function))

enum {
	ROUNDS = 20,
	MOST_THREADS = 8,
	TRAP_FLAG = 0x100,
};

static uintptr_t runtime_start, runtime_end;
static __thread volatile bool was_in_runtime;
static volatile bool saw_no_hook;
static time_t patience = 30;

TRACED long hot(long number)
{
	return number * 3 + 1;
}

TRACED long slow(void)
{
	return usleep(10);
}

TRACED long rare(long number)
{
	return hot(number) + hot(number) + labs(number) + slow();
}

UNTRACED static int find_runtime(struct dl_phdr_info *file, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	for (int i = 0; strstr(file->dlpi_name, "libmcount") && i < file->dlpi_phnum; i++) {
		if (file->dlpi_phdr[i].p_flags & PF_X) {
			runtime_start = file->dlpi_addr + file->dlpi_phdr[i].p_vaddr;
			runtime_end = runtime_start + file->dlpi_phdr[i].p_memsz;
		}
	}
	return 0;
}

UNTRACED static void on_step(int number, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	uintptr_t next = registers[REG_RIP];

	(void)number;
	(void)info;
	if (next < runtime_start || next >= runtime_end)
		return;
	was_in_runtime = true;
	registers[REG_EFL] &= ~TRAP_FLAG;
}

UNTRACED static inline __attribute__((always_inline)) bool runs_hook(void)
{
	was_in_runtime = false;
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
	hot(0);
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TRAP_FLAG);
	return was_in_runtime;
}

UNTRACED static inline __attribute__((always_inline)) long spin(void)
{
	long sum = 0;

	for (int i = 0; i < 5000; i++)
		sum += hot(i);
	if (!runs_hook())
		saw_no_hook = true;
	return sum;
}

TRACED void *work(void *sum)
{
	for (time_t end = time(NULL) + patience; !saw_no_hook && time(NULL) < end;)
		spin();
	for (int round = 0; round < ROUNDS; round++)
		*(long *)sum += spin() + rare(round);
	return NULL;
}

int main(int argc, char **argv)
{
	char *page = (char *)hot - (size_t)hot % getpagesize();
	pthread_t threads[MOST_THREADS];
	long sums[MOST_THREADS] = {0};
	int count = atoi(argv[1]);

	if (argc > 2)
		patience = atoi(argv[2]);
	if (argc > 3)
		mprotect(page, 1, PROT_READ | PROT_WRITE | PROT_EXEC);
	dl_iterate_phdr(find_runtime, NULL);
	sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO},
		  NULL);
	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, work, &sums[i]);
	for (int i = 0; i < count; i++) {
		pthread_join(threads[i], NULL);
		printf("%ld\n", sums[i]);
	}
	if (argc > 3)
		*(volatile char *)page = *page;
	puts(saw_no_hook ? "idle" : "hooked");
	return 0;
}
