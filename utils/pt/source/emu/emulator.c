/* The source that runs the program under qemu-user, with the plugin in it. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "utils/pt/perf/writer.h"
#include "utils/pt/source/emu/arena.h"
#include "utils/pt/source/source.h"
#include "utils/record/program.h"

#define QEMU "qemu-x86_64"
#define PLUGIN "libftr-qemu.so"
#define SHELL "/bin/sh"
/* Those that take a plugin written for version 1 of the interface. */
#define OLDEST_QEMU 7
#define NEWEST_QEMU 8

struct emulator {
	struct pt_source source;
	struct emulator_arena *arena;
	int fd;
};

/* Its first line, or an empty one. */
static void ask_version(char *qemu, char *line, size_t size)
{
	char *argv[] = {qemu, "--version", NULL};
	posix_spawn_file_actions_t actions;
	int ends[2];
	pid_t pid = 0;

	if (pipe2(ends, O_CLOEXEC) != 0)
		return;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn(&pid, qemu, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (read(ends[0], line, size - 1) > 0)
		line[strcspn(line, "\n")] = '\0';
	close(ends[0]);
	if (pid)
		waitpid(pid, NULL, 0);
}

static struct error *check_version(char *qemu)
{
	static const char label[] = " version ";
	char line[256] = "";

	ask_version(qemu, line, sizeof(line));

	const char *found = strstr(line, label);
	const char *version = found ? found + strlen(label) : "unknown";
	long major = strtol(version, NULL, 10);

	if (major >= OLDEST_QEMU && major <= NEWEST_QEMU)
		return NULL;
	return error_create(ERROR_UNSUPPORTED,
			    "%s is version %.*s, and ftr's plugin needs QEMU %d or %d; put such a "
			    "one first on PATH, or use --pt=step",
			    qemu, (int)strcspn(version, " "), version, OLDEST_QEMU, NEWEST_QEMU);
}

static struct error *find_paths(const char *runtime_folder, struct emulator_paths *paths)
{
	AUTO_FREE char *qemu = search_path(QEMU);
	AUTO_FREE char *plugin = NULL;

	if (!qemu || !realpath(qemu, paths->qemu))
		return error_create(ERROR_UNSUPPORTED, "the emulator needs " QEMU " on PATH; "
						       "install qemu-user, or use --pt=step");
	TRY(check_version(paths->qemu));
	TRY(find_own_file(PLUGIN, runtime_folder, &plugin));
	snprintf(paths->plugin, sizeof(paths->plugin), "%s", plugin);
	return NULL;
}

struct error *emulator_check(const char *runtime_folder)
{
	struct emulator_paths paths;

	return find_paths(runtime_folder, &paths);
}

/* As execvp does, this hands a file without `#!` to the shell. */
static int execute(void *context, const char *path, char *const *argv, char *const *environment)
{
	const struct emulator_paths *paths = &((struct emulator *)context)->arena->paths;
	VECTOR(const char *) words = {0};

	if (program_kind_of(path) == PROGRAM_EMULATED)
		return emulator_execute(paths, path, argv, environment);
	vector_push(&words, SHELL);
	vector_push(&words, path);
	while (*argv)
		vector_push(&words, *++argv);

	int failure = emulator_execute(paths, SHELL, (char *const *)words.items, environment);

	vector_deinit(&words);
	return failure;
}

static bool is_busy(struct pt_source *source)
{
	return emulator_arena_live_processes(((struct emulator *)source)->arena);
}

static void emulator_destroy(struct emulator *emulator)
{
	if (emulator->arena != MAP_FAILED)
		munmap(emulator->arena, sizeof(*emulator->arena));
	close_at_exit(&emulator->fd);
	free(emulator);
}

static struct error *finish(struct pt_source *source, struct source_outcome *outcome)
{
	struct emulator *emulator = (struct emulator *)source;
	struct emulator_arena *arena = emulator->arena;
	struct error *error = NULL;

	emulator_arena_sweep(arena, NULL);
	*outcome = (struct source_outcome){
		.lost_threads = arena->lost_threads,
		.lost_programs = arena->lost_programs,
		.left_running = emulator_arena_live_processes(arena),
		.write_failure = arena->write_failure,
	};
	/* The file is about to be decoded, and a later trace may get its name. */
	arena->packets[0] = '\0';
	if (!arena->has_started)
		error = error_create(ERROR_UNSUPPORTED,
				     "%s did not start the program with " PLUGIN "; a static QEMU "
				     "loads no plugins, so install qemu-user, or use --pt=step",
				     arena->paths.qemu);
	emulator_destroy(emulator);
	return error;
}

static struct error *prepare(struct emulator *emulator, const struct source_settings *settings)
{
	struct emulator_arena *arena = MAP_FAILED;
	AUTO_TEXT struct text start = {0};

	emulator->fd = memfd_create("ftr-emulator", MFD_CLOEXEC);
	if (emulator->fd >= 0 && ftruncate(emulator->fd, sizeof(*arena)) == 0)
		arena = mmap(NULL, sizeof(*arena), PROT_READ | PROT_WRITE, MAP_SHARED, emulator->fd,
			     0);
	emulator->arena = arena;
	if (arena == MAP_FAILED)
		return error_from_errno("cannot get shared memory for the emulator");
	TRY(find_paths(settings->record->runtime_folder, &arena->paths));
	snprintf(arena->paths.arena, sizeof(arena->paths.arena), "/proc/%d/fd/%d", getpid(),
		 emulator->fd);
	snprintf(arena->packets, sizeof(arena->packets), "%s", settings->packets);
	arena->size = sizeof(*arena);
	arena->settings = encoder_settings_now(settings->with_hooks);
	perf_put_software_start(&start, arena->settings.epoch, arena->settings.compress_returns);
	emulator_arena_save(arena, &start);
	return NULL;
}

struct error *emulator_source_create(const struct source_settings *settings,
				     struct pt_source **source)
{
	if (program_kind_of(settings->program) == PROGRAM_FOREIGN)
		return error_create(ERROR_UNSUPPORTED,
				    "the emulator cannot run '%s', which is not a readable x86_64 "
				    "program or is set-user-ID; trace a plain copy",
				    settings->program);

	struct emulator *emulator = xcalloc(1, sizeof(*emulator));
	struct error *error = prepare(emulator, settings);

	emulator->source = (struct pt_source){{execute, emulator}, is_busy, finish};
	if (error)
		emulator_destroy(emulator);
	else
		*source = &emulator->source;
	return error;
}
