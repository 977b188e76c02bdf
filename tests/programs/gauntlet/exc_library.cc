/*
 * Exceptions that start inside the C++ library, and that pass through the C library.
 *
 * stdout: caught=20
 * calls: parse=10 sort=10 compare=10 after=10
 * edges: main>parse main>sort main>after
 * unwound: parse=10 sort=10 compare=10 after=0
 */
#include <stdexcept>
#include <string>

#include "gauntlet.h"

TRACED int parse(const char *text)
{
	return std::string(text).at(99);
}

TRACED int compare(const void *, const void *)
{
	throw 1;
}

TRACED void sort()
{
	int items[] = {2, 1};

	qsort(items, 2, sizeof(items[0]), compare);
}

TRACED void after()
{
}

int main()
{
	int caught = 0;

	for (int i = 0; i < 10; i++) {
		try {
			parse("abc");
		} catch (const std::out_of_range &) {
			caught++;
		}
		try {
			sort();
		} catch (int) {
			caught++;
		}
		after();
	}
	printf("caught=%d\n", caught);
}
