/* With -DLIBRARY, a library; otherwise a program that loads one apart from its own symbols. */
#include "../gauntlet/gauntlet.h"

#include <dlfcn.h>
#include <string.h>

#ifdef LIBRARY
TRACED void inside(void)
{
}
#else
int main(int argc, char **argv)
{
	CHECK(argc == 3);

	void *library = strcmp(argv[1], "deep") == 0 ? dlopen(argv[2], RTLD_NOW | RTLD_DEEPBIND)
						     : dlmopen(LM_ID_NEWLM, argv[2], RTLD_NOW);

	CHECK(library);
	((void (*)(void))dlsym(library, "inside"))();
	return 0;
}
#endif
