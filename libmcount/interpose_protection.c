/*
 * Stand-ins for the functions with which a program prepares to change its own code. Its change and
 * one of the runtime's must not overlap, as each closes the page when it is done.
 */
#include <sys/mman.h>

#include "libmcount/modules.h"
#include "libmcount/rerouting.h"

static bool begin_change(struct code_editor *editor, const void *start, size_t size)
{
	struct span pages = {(uintptr_t)start, page_end((uintptr_t)start + size)};

	if (!modules_have_code_in(pages))
		return false;
	code_editor_begin(editor, FEW_EDITS);
	stop_rerouting();
	return true;
}

EXPORTED int mprotect(void *addr, size_t len, int prot)
{
	struct code_editor editor;
	bool is_code = begin_change(&editor, addr, len);
	int result = REAL(mprotect)(addr, len, prot);

	if (is_code)
		code_editor_end(&editor);
	return result;
}

EXPORTED int pkey_mprotect(void *addr, size_t len, int prot, int pkey)
{
	struct code_editor editor;
	bool is_code = begin_change(&editor, addr, len);
	int result = REAL(pkey_mprotect)(addr, len, prot, pkey);

	if (is_code)
		code_editor_end(&editor);
	return result;
}
