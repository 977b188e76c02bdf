/* Treats the descriptors that it did not open as its argument says, and fails if it is harmed. */
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIMIT 128

static void nothing(void)
{
}

__attribute__((noinline)) void measured(void (*action)(void))
{
	action();
}

static int count_open(void)
{
	int count = 0;

	for (int fd = 3; fd < LIMIT; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

static void close_all(void)
{
	for (int fd = 3; fd < LIMIT; fd++)
		close(fd);
}

static void *in_thread(void *unused)
{
	measured(nothing);
	return unused;
}

static void run_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
}

static void count_on_the_lowest(void)
{
	close(0);
	measured(nothing);
	assert(open("/dev/null", O_RDONLY) == 0);
	for (int fd = 3; fd < LIMIT / 2; fd++)
		assert(dup(0) == fd);
}

/* A pipe shows every read and every close. */
static void replace_all(void)
{
	char bytes[256] = "";
	int replaced[LIMIT] = {0};
	int ends[2];

	run_thread();
	measured(nothing);
	assert(pipe(ends) == 0 && write(ends[1], bytes, 200) == 200);
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	for (int fd = ends[1] + 1; fd < LIMIT; fd++)
		replaced[fd] = fcntl(fd, F_GETFD) >= 0 && dup2(ends[0], fd) == fd;
	measured(nothing);
	run_thread();
	assert(read(ends[0], bytes, sizeof(bytes)) == 200);
	for (int fd = ends[1] + 1; fd < LIMIT; fd++)
		assert(!replaced[fd] || fcntl(fd, F_GETFD) == 0);
}

/* The one that was opened last is a member of a group. */
static void close_one(void)
{
	for (int fd = 3; fd < LIMIT && close(fd) != 0; fd++)
		continue;
}

static void use_up_all(void)
{
	while (dup(0) >= 0)
		continue;
	measured(nothing);
	assert(count_open() == LIMIT - 3);
	close_all();
}

static void come_and_go(void)
{
	int status = 0;

	measured(nothing);

	int of_one_task = count_open();

	for (int i = 0; i < 100; i++)
		run_thread();
	assert(count_open() <= 4 * of_one_task);
	if (!fork()) {
		measured(nothing);
		_exit(count_open() != of_one_task);
	}
	assert(wait(&status) > 0 && status == 0);
	if (!vfork()) {
		measured(nothing);
		_exit(0);
	}
	wait(NULL);
}

int main(int argc, char **argv)
{
	const char *way = argv[argc - 1];

	setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, LIMIT});
	close_all();
	if (!strcmp(way, "lowest"))
		count_on_the_lowest();
	else if (!strcmp(way, "replace"))
		replace_all();
	else if (!strcmp(way, "close"))
		measured(close_all);
	else if (!strcmp(way, "close-one"))
		measured(close_one);
	else if (!strcmp(way, "full"))
		use_up_all();
	else
		come_and_go();
	measured(nothing);
	return 0;
}
