#include "utils/record/foreign_pids.h"

#include <dirent.h>
#include <string.h>

#include "utils/base/process_maps.h"
#include "utils/base/small_file.h"

/* The kernel lists a number for each namespace, from the outside in. */
static bool calls_itself(int pid, int own_pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/status", pid);
	AUTO_FREE char *numbers = read_small_file_value(path, "NSpid");

	return strtol(strrchr(numbers, '\t') ?: numbers, NULL, 10) == own_pid;
}

/* Whether that System V segment starts at this address of the process. */
static bool maps_segment(int pid, uint64_t address, int id)
{
	AUTO_MAPS process_maps maps;

	process_maps_init_up_to(&maps, pid, address);
	const struct process_mapping *mapping = process_maps_find(&maps, address);

	return mapping && mapping->start == address && mapping->inode == (uint64_t)id &&
	       strstr(mapping->path, "/SYSV");
}

int find_foreign_process(const struct arena *arena, int own_pid, uint64_t arena_address)
{
	DIR *processes = opendir("/proc");
	int found = 0;

	if (!processes)
		return 0;
	for (const struct dirent *entry; !found && (entry = readdir(processes));) {
		int pid = (int)strtol(entry->d_name, NULL, 10);

		if (pid && calls_itself(pid, own_pid) &&
		    maps_segment(pid, arena_address, arena->id))
			found = pid;
	}
	closedir(processes);
	return found;
}
