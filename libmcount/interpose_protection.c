/*
 * Stand-ins for the functions with which a program prepares to change its own code. Its change and
 * one of the runtime's must not overlap, as each closes the page when it is done.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "libmcount/by_syscall.h"
#include "libmcount/modules.h"
#include "libmcount/rerouting.h"

/* The real function may be another library's, which is traced or comes back through syscall(). */
static bool begin_change(struct code_editor *editor, const void *start, size_t size)
{
	struct span pages = {(uintptr_t)start, page_end((uintptr_t)start + size)};

	if (!modules_have_code_in(pages))
		return false;
	code_editor_begin(editor, FEW_EDITS);
	stop_rerouting();
	code_editor_lend();
	return true;
}

#define CHANGE_PROTECTION(start, size, call)                         \
	({                                                           \
		struct code_editor editor_;                          \
		bool is_code_ = begin_change(&editor_, start, size); \
		__auto_type result_ = (call);                        \
		if (is_code_)                                        \
			code_editor_end(&editor_);                   \
		result_;                                             \
	})

EXPORTED int mprotect(void *addr, size_t len, int prot)
{
	return CHANGE_PROTECTION(addr, len, REAL(mprotect)(addr, len, prot));
}

EXPORTED int pkey_mprotect(void *addr, size_t len, int prot, int pkey)
{
	return CHANGE_PROTECTION(addr, len, REAL(pkey_mprotect)(addr, len, prot, pkey));
}

long mprotect_by_syscall(long number, void *start, size_t size, long protection, long key)
{
	return CHANGE_PROTECTION(start, size,
				 REAL(syscall)(number, start, size, protection, key, 0L, 0L));
}
