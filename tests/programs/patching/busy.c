/*
 * busy THREADS [confined]
 *
 * It and that many more threads call `busy`. It prints the number of calls, and whether the code of
 * any loaded file has changed since its constructor ran. `confined` first makes mprotect fatal.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum {
	ROUNDS = 4,
	CALLS_IN_A_ROUND = 50000,
	MOST_THREADS = 8,
};

static uint64_t first_hash;
static bool has_changed;
static long calls;

__attribute__((noinline, weak)) long busy(long number)
{
	return number + 1;
}

static int hash_file(struct dl_phdr_info *file, size_t size, void *result)
{
	uint64_t hash = *(uint64_t *)result;

	(void)size;
	for (int i = 0; i < file->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
		const uint8_t *bytes = (const uint8_t *)(file->dlpi_addr + segment->p_vaddr);

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		for (size_t at = 0; at < segment->p_filesz; at++)
			hash = hash * 1000003 + bytes[at];
	}
	*(uint64_t *)result = hash;
	return 0;
}

static uint64_t hash_code(void)
{
	uint64_t hash = 0;

	dl_iterate_phdr(hash_file, &hash);
	return hash;
}

__attribute__((constructor)) static void look_first(void)
{
	first_hash = hash_code();
}

__attribute__((noinline, weak)) void run_round(void)
{
	long count = 0;

	while (count < CALLS_IN_A_ROUND)
		count = busy(count);
	__atomic_add_fetch(&calls, count, __ATOMIC_RELAXED);
}

static void *work(void *unused)
{
	for (int round = 0; round < ROUNDS; round++) {
		run_round();
		if (hash_code() != first_hash)
			__atomic_store_n(&has_changed, true, __ATOMIC_RELAXED);
	}
	return unused;
}

static void forbid_mprotect(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = {sizeof(filter) / sizeof(*filter), filter};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		exit(errno);
}

int main(int argc, char **argv)
{
	pthread_t threads[MOST_THREADS];
	int count = atoi(argv[1]);

	if (argc > 2)
		forbid_mprotect();
	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	work(NULL);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	printf("%ld %s\n", calls, has_changed ? "changed" : "unchanged");
	return 0;
}
