#include "cmds/tui/source.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "cmds/tui/screen.h"
#include "utils/symbols/elf_module.h"

#define STATUS_NOT_FOUND 127

static bool locate_in_module(const struct trace_module *module, uint64_t offset, struct text *file,
			     uint32_t *line)
{
	struct elf_module *elf = elf_module_try_open(module->path);
	struct source_location location;

	if (!elf)
		return false;
	if (strcmp(elf_module_build_id(elf), module->build_id) == 0 &&
	    elf_module_locate(elf, offset, &location)) {
		text_puts(file, location.file);
		*line = location.line;
	}
	elf_module_destroy(elf);
	return file->length;
}

struct error *source_find(const struct trace *trace, uint32_t id, struct text *file, uint32_t *line)
{
	const struct trace_function *function = &trace->functions.items[id];
	const struct trace_module *module = &trace->modules.items[function->module];

	text_puts(file, function->file);
	*line = function->line;
	if (file->length)
		return NULL;
	if (function->is_library_call)
		return error_create(ERROR_UNSUPPORTED,
				    "%s is a call into %s, whose source is not known",
				    function->name, module->name);
	if (locate_in_module(module, function->offset, file, line))
		return NULL;
	return error_create(
		ERROR_UNSUPPORTED,
		"the source of %s is not known; build with -g and record with --srcline",
		function->name);
}

static const char *editor_command(void)
{
	static const char *const variables[] = {"EDITOR", "VISUAL"};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *value = getenv(variables[i]);

		if (value && *value)
			return value;
	}
	return "vi";
}

/* Ctrl-C is the editor's while it runs. Returns the wait status, or -1. */
static int run_in_foreground(char *const argv[])
{
	sighandler_t on_interrupt = signal(SIGINT, SIG_IGN);
	sighandler_t on_quit = signal(SIGQUIT, SIG_IGN);
	posix_spawnattr_t attributes;
	sigset_t all;
	int status = -1;
	pid_t child;

	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
	if (!posix_spawn(&child, "/bin/sh", NULL, &attributes, argv, environ))
		TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
	posix_spawnattr_destroy(&attributes);
	signal(SIGINT, on_interrupt);
	signal(SIGQUIT, on_quit);
	return status;
}

/* The shell splits the editor's own options, and never sees the path, which comes from a trace. */
static struct error *edit(const char *file, uint32_t line)
{
	AUTO_FREE char *script = xasprintf("%s \"$@\"", editor_command());
	AUTO_FREE char *position = xasprintf("+%" PRIu32, line);
	AUTO_FREE char *path = xasprintf("%s%s", *file == '/' ? "" : "./", file);

	screen_suspend();

	int status = run_in_foreground((char *[]){"sh", "-c", script, "sh", position, path, NULL});

	screen_resume();
	if (status < 0 || WEXITSTATUS(status) == STATUS_NOT_FOUND)
		return error_create(ERROR_USAGE, "cannot run '%s'; set EDITOR to your editor",
				    editor_command());
	if (status)
		return error_create(ERROR_USAGE, "'%s' failed on %s", editor_command(), path);
	return NULL;
}

struct error *source_edit(const struct trace *trace, uint32_t function)
{
	AUTO_TEXT struct text file = {0};
	uint32_t line;

	TRY(source_find(trace, function, &file, &line));
	if (access(text_string(&file), R_OK))
		return error_from_errno("cannot read '%s'", text_string(&file));
	return edit(text_string(&file), line);
}
