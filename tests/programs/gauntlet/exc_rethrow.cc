/*
 * Both ways of throwing an exception again.
 *
 * stdout: caught=20
 * calls: relay=10 thrower=20 note=10 stash=10 unstash=10 after=20
 * edges: main>relay relay>note main>stash main>unstash main>after
 * unwound: thrower=20 relay=10 unstash=10 stash=0 note=0
 */
#include <exception>

#include "gauntlet.h"

static std::exception_ptr stashed;

TRACED void thrower()
{
	throw std::exception();
}

TRACED void note()
{
}

TRACED void relay()
{
	try {
		thrower();
	} catch (...) {
		note();
		throw;
	}
}

TRACED void stash()
{
	try {
		thrower();
	} catch (...) {
		stashed = std::current_exception();
	}
}

TRACED void unstash()
{
	std::rethrow_exception(stashed);
}

TRACED void after()
{
}

int main()
{
	int caught = 0;

	for (int i = 0; i < 10; i++) {
		try {
			relay();
		} catch (const std::exception &) {
			caught++;
		}
		after();
		stash();
		try {
			unstash();
		} catch (const std::exception &) {
			caught++;
		}
		after();
	}
	printf("caught=%d\n", caught);
}
