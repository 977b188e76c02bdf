/* QEMU would run the program of an exec natively, so the plugin starts a new QEMU first. */
#include <sys/uio.h>

#include "utils/pt/source/emu/plugin/plugin.h"

/* The kernel takes no more of either. */
#define LONGEST_STRING (128 << 10)
#define MOST_STRINGS (1 << 20)

bool read_memory(const struct plugin *plugin, uint64_t address, void *out, size_t size)
{
	struct iovec to = {out, size};
	struct iovec from = {(void *)(uintptr_t)(address + plugin->watch.host_bias), size};

	return process_vm_readv(gettid(), &to, 1, &from, 1, 0) == (ssize_t)size;
}

static char *read_string(const struct plugin *plugin, uint64_t address)
{
	AUTO_TEXT struct text string = {0};

	while (string.length < LONGEST_STRING) {
		size_t size = CODE_PAGE_SIZE - address % CODE_PAGE_SIZE;
		char *part = text_reserve(&string, size);

		if (!read_memory(plugin, address, part, size))
			break;
		if (memchr(part, '\0', size))
			return xstrdup(string.data);
		string.length += size;
		address += size;
	}
	return NULL;
}

/* The vector ends with NULL. */
static bool read_strings(const struct plugin *plugin, uint64_t address, string_vector *strings)
{
	for (uint64_t pointer; address; address += sizeof(pointer)) {
		if (!read_memory(plugin, address, &pointer, sizeof(pointer)) ||
		    strings->count > MOST_STRINGS)
			return false;
		if (!pointer)
			break;
		vector_push(strings, read_string(plugin, pointer));
		if (!*vector_last(strings))
			return false;
	}
	vector_push(strings, NULL);
	return true;
}

/* A path through /proc would mean something else to the next QEMU. */
static char *read_path(const struct plugin *plugin, uint64_t address)
{
	AUTO_FREE char *path = read_string(plugin, address);
	AUTO_FREE char *own = xasprintf("/proc/%d/exe", plugin->pid);

	if (path && (!strcmp(path, "/proc/self/exe") || !strcmp(path, own)))
		return xstrdup(plugin->program);
	if (path && (!strncmp(path, "/proc/", 6) || !strncmp(path, "/dev/fd/", 8)))
		return realpath(path, NULL);
	return TAKE(path);
}

/* Not after a chroot or a change of user, for example. */
static bool can_reach(const struct emulator_paths *paths)
{
	return access(paths->qemu, X_OK) == 0 && access(paths->plugin, R_OK) == 0 &&
	       access(paths->arena, R_OK | W_OK) == 0;
}

void follow_exec(const struct plugin *plugin, uint64_t path_address, uint64_t argv_address,
		 uint64_t environment_address)
{
	const struct emulator_paths *paths = &plugin->arena->paths;
	AUTO_FREE char *path = read_path(plugin, path_address);
	string_vector argv = {0};
	string_vector environment = {0};

	if (path && program_kind_of(path) == PROGRAM_EMULATED && can_reach(paths) &&
	    read_strings(plugin, argv_address, &argv) &&
	    read_strings(plugin, environment_address, &environment))
		emulator_execute(paths, path, argv.items, environment.items);
	string_vector_deinit(&argv);
	string_vector_deinit(&environment);
}
