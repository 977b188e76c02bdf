/* A parent and its child, which each call a function of their own. */
#include <sys/wait.h>
#include <unistd.h>

static void in_child(void)
{
	usleep(2000);
}

static void in_parent(void)
{
	wait(NULL);
}

int main(void)
{
	if (fork())
		in_parent();
	else
		in_child();
	return 0;
}
