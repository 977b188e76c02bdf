#include "utils/record/program.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "arch/x86_64/linkage.h"
#include "libmcount/shared.h"
#include "utils/symbols/elf_module.h"

/* 0, or why it cannot be run. */
static int check_executable(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return errno;
	if (S_ISDIR(status.st_mode))
		return EISDIR;
	return access(path, X_OK) == 0 ? 0 : errno;
}

char *search_path(const char *name)
{
	AUTO_FREE char *folders = xstrdup(getenv("PATH") ?: "/bin:/usr/bin");

	for (char *rest = folders; rest;) {
		const char *folder = strsep(&rest, ":");
		AUTO_FREE char *path = xasprintf("%s/%s", *folder ? folder : ".", name);

		if (!check_executable(path))
			return TAKE(path);
	}
	return NULL;
}

struct error *find_program(const char *name, char **path)
{
	int failure = check_executable(name);

	*path = strchr(name, '/') ? NULL : search_path(name);
	if (*path)
		return NULL;
	/* As with uftrace, a program in the current folder needs no `./`. */
	if (!failure) {
		*path = xstrdup(name);
		return NULL;
	}
	if (failure == ENOENT)
		return error_create(ERROR_USAGE, "cannot find the program '%s'; check its name%s",
				    name, strchr(name, '/') ? " and folder" : " and PATH");
	return error_create(ERROR_USAGE, "cannot run '%s': %s; name a file that may be executed",
			    name, strerror(failure));
}

static struct error *check_module(struct elf_module *module, const char *path)
{
	if (!elf_module_is_native(module))
		return error_create(
			ERROR_UNSUPPORTED,
			"'%s' is built for another CPU or word size; ftr traces " ARCH_NAME
			" programs",
			path);
	/* The loader has no loader, but it does preload into the program that it is given. */
	if (!elf_module_is_dynamic(module) && !elf_module_exports(module, "_r_debug"))
		return error_create(ERROR_UNSUPPORTED,
				    "'%s' is a static program, which cannot load libmcount; link "
				    "it without -static",
				    path);
	return NULL;
}

/* A script passes, and so does a program that may only be executed. */
struct error *check_program(const char *path)
{
	struct elf_module *module = elf_module_try_open(path);
	struct error *error = module ? check_module(module, path) : NULL;

	elf_module_destroy(module);
	return error;
}

static long plain_syscall(long number, long a, long b, long c, long d)
{
	return syscall(number, a, b, c, d);
}

bool takes_runtime(const char *path)
{
	return would_load_runtime(plain_syscall, AT_FDCWD, path, environ);
}

static char *file_in(const char *folder, const char *below, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s%s", folder, below, name);

	return access(path, R_OK) == 0 ? realpath(path, NULL) : NULL;
}

struct error *find_own_file(const char *name, const char *folder, char **path)
{
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
	const char *home = folder ?: dirname(self);

	*path = file_in(home, "", name);
	if (!*path && !folder)
		*path = file_in(home, "../lib/ftr/", name);
	if (*path)
		return NULL;
	return error_create(ERROR_USAGE,
			    "cannot find %s in %s; name its folder with --libmcount-path", name,
			    home);
}
