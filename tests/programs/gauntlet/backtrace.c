/*
 * A program that walks its own stack sees its own functions.
 *
 * flags: -rdynamic
 * stdout: backtrace=leaf,middle,main unwinder_reaches_main=1
 * calls: leaf=1 middle=1
 * edges: middle>leaf
 * guessed: main middle
 */
#include "gauntlet.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <unwind.h>

UNTRACED static const char *name_of(void *address)
{
	Dl_info info;

	return dladdr(address, &info) && info.dli_sname ? info.dli_sname : "?";
}

UNTRACED static _Unwind_Reason_Code look_for_main(struct _Unwind_Context *frame, void *found)
{
	*(bool *)found |= strcmp(name_of((void *)_Unwind_GetIP(frame)), "main") == 0;
	return _URC_NO_REASON;
}

TRACED void leaf(void)
{
	void *frames[3] = {0};
	bool found = false;

	backtrace(frames, 3);
	_Unwind_Backtrace(look_for_main, &found);
	printf("backtrace=%s,%s,%s unwinder_reaches_main=%d\n", name_of(frames[0]),
	       name_of(frames[1]), name_of(frames[2]), found);
}

TRACED void middle(void)
{
	leaf();
	NO_TAIL_CALL();
}

int main(void)
{
	middle();
}
