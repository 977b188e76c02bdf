/* Calls `work` in the way that the argument names. With -DPLUGIN=NAME, a library to load. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define OWN __attribute__((noinline))

static volatile long sink;

#ifdef PLUGIN
OWN void PLUGIN(void)
{
	sink++;
}

void entry(void)
{
	PLUGIN();
	sink++;
}
#else
static volatile int ticks;
static int ends[2];

OWN void leaf(void)
{
	sink++;
}

OWN int work(int n)
{
	leaf();
	return n + 1;
}

OWN void *worker(void *unused)
{
	for (int i = 0; i < 100; i++)
		work(i);
	return unused;
}

static void threads(void)
{
	pthread_t all[4];

	for (int i = 0; i < 4; i++)
		pthread_create(&all[i], NULL, worker, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(all[i], NULL);
}

static void processes(char *self)
{
	if (!fork())
		_exit(work(0));
	if (!fork())
		execl("/proc/self/exe", self, "once", NULL);
	while (wait(NULL) > 0)
		work(0);
}

static void libraries(char **paths)
{
	for (; *paths; paths++) {
		void *library = dlopen(*paths, RTLD_NOW);

		((void (*)(void))dlsym(library, "entry"))();
		dlclose(library);
	}
}

/* Both versions call their argument, the second one twice. */
static void generated(void)
{
	static const char once[] = "\x53\xff\xd7\x5b\xc3";
	static const char twice[] = "\x53\x48\x89\xfb\xff\xd3\xff\xd3\x5b\xc3";
	/* QEMU reads the code, which on some processors needs PROT_READ. */
	void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	((void (*)(void (*)(void)))memcpy(page, once, sizeof(once)))(leaf);
	((void (*)(void (*)(void)))memcpy(page, twice, sizeof(twice)))(leaf);
}

OWN void on_tick(int number)
{
	ticks += write(ends[1], &number, 1);
}

static void start_timer(long first_us, long period_us)
{
	if (pipe(ends) == 0 && signal(SIGALRM, on_tick) != SIG_ERR)
		setitimer(ITIMER_REAL, &(struct itimerval){{0, period_us}, {0, first_us}}, NULL);
}

static void timer(void)
{
	int calls = 0;

	start_timer(200, 200);
	while (ticks < 200)
		calls = work(calls + (getppid() < 0));
	signal(SIGALRM, SIG_IGN);
	printf("%d %d\n", calls, ticks);
}

/* The read is interrupted, and starts again. */
OWN int blocked(void)
{
	char byte;

	start_timer(100000, 0);
	return read(ends[0], &byte, 1) != 1;
}

static void busy(void)
{
	for (long i = 0; i < 100000000; i++)
		sink++;
	work(0);
}

/* The child goes on until its input ends. */
static void outlive(void)
{
	char byte;

	if (fork())
		return;
	while (read(STDIN_FILENO, &byte, 1) > 0)
		work(0);
	printf("survived %d\n", work(0));
}

int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "once";

	if (!strcmp(way, "threads"))
		threads();
	else if (!strcmp(way, "processes"))
		processes(argv[0]);
	else if (!strcmp(way, "libraries"))
		libraries(argv + 2);
	else if (!strcmp(way, "generated"))
		generated();
	else if (!strcmp(way, "timer"))
		timer();
	else if (!strcmp(way, "blocked"))
		return blocked();
	else if (!strcmp(way, "busy"))
		busy();
	else if (!strcmp(way, "outlive"))
		outlive();
	else
		work(0);
	return 0;
}
#endif
