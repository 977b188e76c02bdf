/*
 * The program's own allocator is traced while it holds its lock: a hook that allocates would hang.
 *
 * flags: -fno-builtin
 * stdout: mine=100
 * calls: allocate=100 worker=1
 * edges: worker>allocate
 */
#include "gauntlet.h"

static _Alignas(16) char arena[64 << 20];
static size_t used;
static int mine;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

TRACED void *bump(size_t size)
{
	size_t *header = (size_t *)(arena + used);

	used += (size + 31) & ~15UL;
	*header = size;
	return header + 2;
}

TRACED void *malloc(size_t size)
{
	void *block;

	pthread_mutex_lock(&lock);
	block = bump(size);
	pthread_mutex_unlock(&lock);
	return block;
}

TRACED void free(void *ptr)
{
	(void)ptr;
}

TRACED void *calloc(size_t nmemb, size_t size)
{
	return malloc(nmemb * size);
}

TRACED void *realloc(void *ptr, size_t size)
{
	size_t old_size = ptr ? ((size_t *)ptr)[-2] : 0;
	void *block = malloc(size);

	return ptr ? memcpy(block, ptr, old_size < size ? old_size : size) : block;
}

TRACED void allocate(void)
{
	char *block = malloc(10);

	mine += block > arena && block < arena + sizeof(arena);
	free(block);
}

TRACED void *worker(void *unused)
{
	for (int i = 0; i < 100; i++)
		allocate();
	return unused;
}

int main(void)
{
	run_thread(worker);
	printf("mine=%d\n", mine);
}
