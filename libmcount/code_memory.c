#include "libmcount/code_memory.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "libmcount/strings.h"
#include "utils/base/macros.h"

/* Of a 32-bit distance, less a margin: ASan's shadow memory starts just below 2 GB. */
#define REACH ((UINT64_C(1) << 31) - (1 << 27))
#define LOWEST_ADDRESS (1 << 16)

static void *map_at(uintptr_t wanted, size_t size)
{
	long mapped = SYSCALL(mmap, wanted, size, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if ((uintptr_t)mapped == wanted)
		return (void *)mapped;
	if (!syscall_failed(mapped))
		unmap_memory((void *)mapped, size);
	return NULL;
}

/* Below it or else far above, because the heap grows upward from an executable's end. */
void *map_near(struct span file, size_t size)
{
	uintptr_t start = page_start(file.start);
	void *memory = NULL;

	size = page_end(size);
	for (uintptr_t gap = size;
	     !memory && gap + LOWEST_ADDRESS <= start && gap + (file.end - start) < REACH;
	     gap += page_end(gap / 4))
		memory = map_at(start - gap, size);
	for (uintptr_t end = start + REACH; !memory && end > file.end + size + REACH / 2;
	     end -= page_end(MAX(size, REACH / 64)))
		memory = map_at(end - size, size);
	return memory;
}

static bool protect(struct span span, int protection)
{
	uintptr_t start = page_start(span.start);

	return SYSCALL(mprotect, start, page_end(span.end) - start, protection) == 0;
}

bool open_code(struct span code)
{
	return protect(code, PROT_READ | PROT_WRITE | PROT_EXEC);
}

bool close_code(struct span code)
{
	return protect(code, PROT_READ | PROT_EXEC);
}

long open_own_memory(void)
{
	return SYSCALL(openat, AT_FDCWD, "/proc/self/mem", O_WRONLY | O_CLOEXEC);
}

bool write_own_memory(long memory, uintptr_t address, const void *bytes, size_t size)
{
	return memory >= 0 && SYSCALL(pwrite64, memory, bytes, size, address) == (long)size;
}

void close_own_memory(long memory)
{
	if (memory >= 0)
		SYSCALL(close, memory);
}

bool write_unwritable(uintptr_t address, const void *bytes, size_t size)
{
	long memory = open_own_memory();
	bool is_written = write_own_memory(memory, address, bytes, size);

	close_own_memory(memory);
	return is_written;
}

bool seal_code(struct span code)
{
	if (close_code(code))
		return true;

	size_t size = page_end(code.end - code.start);
	void *copy = map_memory(size);

	if (!copy)
		return false;
	copy_bytes(copy, (const void *)code.start, size);

	bool is_sealed = !syscall_failed(SYSCALL(mmap, code.start, size, PROT_READ | PROT_EXEC,
						 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0)) &&
			 write_unwritable(code.start, copy, size);

	unmap_memory(copy, size);
	return is_sealed;
}
