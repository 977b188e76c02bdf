/*
 * Every way of starting a child, with the environment kept or cleared.
 *
 * each: fork exec vfork posix_spawn system popen
 * each: cleared_exec cleared_vfork cleared_posix_spawn cleared_system cleared_popen
 * stdout: sum=21
 * calls: launch=3 in_child=3 after=3
 * edges: main>launch main>after
 * unwound: launch=0
 */
#include "gauntlet.h"

#include <spawn.h>

TRACED int in_child(void)
{
	return 7;
}

TRACED int launch(char *self, const char *way)
{
	char *arguments[] = {self, "child", NULL};
	char command[4096];
	pid_t child;

	snprintf(command, sizeof(command), "'%s' child", self);
	if (strstr(way, "system"))
		return WEXITSTATUS(system(command));
	if (strstr(way, "popen"))
		return WEXITSTATUS(pclose(popen(command, "r")));
	if (strstr(way, "posix_spawn")) {
		CHECK(posix_spawn(&child, self, NULL, NULL, arguments, environ) == 0);
		return exit_status_of(child);
	}
	child = strstr(way, "vfork") ? vfork() : fork();
	if (child)
		return exit_status_of(child);
	if (strcmp(way, "fork") == 0)
		_exit(in_child());
	execv(self, arguments);
	_exit(1);
}

TRACED void after(void)
{
}

int main(int argc, char **argv)
{
	int sum = 0;

	if (MODE("child"))
		return in_child();
	if (strstr(argv[1], "cleared"))
		clearenv();
	for (int i = 0; i < 3; i++) {
		sum += launch(argv[0], argv[1]);
		after();
	}
	printf("sum=%d\n", sum);
}
