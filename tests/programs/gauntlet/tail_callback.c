/*
 * A library's callback ends by jumping to a library function, which returns into the library.
 *
 * flags: -fno-builtin
 * stdout: found=1000
 * calls: compare=1000 strcmp=1000 lfind=1000 after=1000
 * edges: lfind>compare compare>strcmp main>after
 * unwound: compare=0 strcmp=0 lfind=0
 */
#include <search.h>

#include "gauntlet.h"

TRACED int compare(const void *a, const void *b)
{
	return strcmp(a, b);
}

TRACED void after(void)
{
}

int main(void)
{
	char words[][4] = {"one"};
	size_t count = 1;
	int found = 0;

	for (int i = 0; i < 1000; i++) {
		found += lfind("one", words, &count, sizeof(*words), compare) != NULL;
		after();
	}
	printf("found=%d\n", found);
	return 0;
}
