/*
 * Boost.Context switches stacks inside a library call, and ends an unfinished fiber by throwing.
 *
 * flags: -lboost_context
 * stdout: sum=55
 * calls: produce=1 work=10 consume=10 after=1
 * edges: produce>work main>consume main>after
 */
#include <boost/context/fiber.hpp>

#include "gauntlet.h"

using boost::context::fiber;

static int latest, sum;

TRACED void work()
{
	latest++;
}

TRACED fiber produce(fiber &&consumer)
{
	for (;;) {
		work();
		consumer = std::move(consumer).resume();
	}
}

TRACED void consume()
{
	sum += latest;
}

TRACED void after()
{
}

int main()
{
	{
		fiber producer(&produce);

		for (int i = 0; i < 10; i++) {
			producer = std::move(producer).resume();
			consume();
		}
	}
	after();
	printf("sum=%d\n", sum);
}
