#include "libmcount/peek.h"

#include <errno.h>
#include <sys/uio.h>

#include "libmcount/strings.h"
#include "libmcount/system.h"
#include "utils/base/macros.h"

/* The kernel reads the mask before it rejects the operation. Sandboxes all allow this call. */
static bool is_readable_page(uintptr_t page)
{
	return page && SYSCALL(rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) == -EINVAL;
}

bool is_readable(uintptr_t address, size_t size)
{
	if (address + size < address)
		return false;
	for (uintptr_t page = page_start(address); page < address + size; page += PAGE_BYTES) {
		if (!is_readable_page(page))
			return false;
	}
	return true;
}

static bool peek_in_page(void *to, uintptr_t from, size_t size)
{
	struct iovec local = {to, size};
	struct iovec remote = {(void *)from, size};
	long copied = SYSCALL(process_vm_readv, SYSCALL(gettid), &local, 1, &remote, 1, 0);

	if (copied != -ENOSYS && copied != -EPERM)
		return copied == (long)size;
	if (!is_readable(from, size))
		return false;
	copy_bytes(to, (const void *)from, size);
	return true;
}

size_t peek(void *to, uintptr_t from, size_t size)
{
	size_t done = 0;

	while (done < size) {
		size_t part = MIN(size - done, PAGE_BYTES - (from + done) % PAGE_BYTES);

		if (!peek_in_page((char *)to + done, from + done, part))
			break;
		done += part;
	}
	return done;
}
