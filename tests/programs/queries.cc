// Serves 40 queries on each of two threads. Query 17 of the second thread sleeps in a lock.
#include <thread>
#include <unistd.h>

struct Table {
	int operator[](int key);
};

static volatile int sink;

void parse()
{
	sink = 1;
}

void take_lock()
{
	usleep(300000);
}

int Table::operator[](int key)
{
	for (int i = 0; i < 3; i++)
		parse();
	if (key == 117)
		take_lock();
	return key + 1;
}

void serve(int first_key)
{
	Table table;

	for (int i = 0; i < 40; i++)
		sink = table[first_key + i];
}

int main()
{
	std::thread worker(serve, 100);

	serve(0);
	worker.join();
}
