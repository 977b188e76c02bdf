/*
 * starter WAY PROGRAM: runs the program in a child, or if WAY starts with `self_`, in its place.
 *
 * With -DLIBRARY, it is the library that some ways go through.
 */
#include "../gauntlet/gauntlet.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <wordexp.h>

#ifdef LIBRARY

void by_libc(char **argv)
{
	execve(argv[0], argv, (char *[]){NULL});
}

void by_instruction(char **argv)
{
	long number = SYS_execve;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(argv[0]), "S"(argv), "d"(environ)
			 : "rcx", "r11", "memory");
}

#else

#define WAY(name) (strcmp(way, name) == 0)
#define MANY_VARIABLES 20000

static void call_library(int mode, const char *name, char **argv)
{
	void *library = dlopen(getenv("STARTER_LIBRARY"), RTLD_NOW | mode);

	((void (*)(char **))dlsym(library, name))(argv);
}

static void replace_self(const char *way, char **argv)
{
	if (WAY("execv"))
		execv(argv[0], argv);
	if (WAY("execvp")) {
		setenv("PATH", "/nowhere:.", 1);
		CHECK(chdir(dirname(strdup(argv[0]))) == 0);
		execvp(basename(argv[0]), argv);
	}
	if (WAY("fexecve"))
		fexecve(open(argv[0], O_PATH), argv, environ);
	if (WAY("syscall"))
		syscall(SYS_execve, argv[0], argv, environ);
	if (WAY("lookup"))
		((__typeof__(execve) *)dlsym(dlopen("libc.so.6", RTLD_NOW), "execve"))(
			argv[0], argv, (char *[]){NULL});
	if (WAY("deepbind"))
		call_library(RTLD_DEEPBIND, "by_libc", argv);
	if (WAY("instruction"))
		call_library(0, "by_instruction", argv);
	_exit(EXIT_FAILURE);
}

static int spawn(char **argv, char **environment)
{
	posix_spawn_file_actions_t actions;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addchdir_np(&actions, dirname(strdup(argv[0])));
	CHECK(posix_spawn(&child, basename(argv[0]), &actions, NULL, argv, environment) == 0);
	return exit_status_of(child);
}

int main(int argc, char **argv)
{
	static char *crowd[MANY_VARIABLES + 1];
	const char *way = argv[1];
	wordexp_t words;

	CHECK(argc >= 3);
	argv += 2;
	if (strncmp(way, "self_", strlen("self_")) == 0)
		replace_self(way + strlen("self_"), argv);
	if (WAY("posix_spawn"))
		return spawn(argv, environ);
	if (WAY("crowded")) {
		for (int i = 0; i < MANY_VARIABLES; i++)
			crowd[i] = "A=1";
		return spawn(argv, crowd);
	}
	if (WAY("system"))
		return system(argv[0]) != 0;
	if (WAY("popen"))
		return pclose(popen(argv[0], "w")) != 0;
	if (WAY("wordexp")) {
		char command[4096];

		snprintf(command, sizeof(command), "$(%s)", argv[0]);
		return wordexp(command, &words, WRDE_SHOWERR) || puts(words.we_wordv[0]) < 0;
	}

	pid_t child = fork();

	if (!child)
		replace_self(way, argv);
	return exit_status_of(child);
}

#endif
