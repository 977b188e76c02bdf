#include "utils/record/foreign_pids.h"

#include <string.h>

#include "utils/base/process_maps.h"
#include "utils/base/small_file.h"
#include "utils/record/process_status.h"

#define LISTING_TRIES 8

/* 0 if it is gone. The kernel lists a number for each namespace, from the outside in. */
static int own_number(int tid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/status", tid);
	AUTO_FREE char *numbers = read_small_file_value(path, "NSpid");

	return (int)strtol(strrchr(numbers, '\t') ?: numbers, NULL, 10);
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
	pid_vector pids = {0};
	int found = 0;

	list_processes(&pids);
	vector_for_each(pid, &pids) {
		if (!found && own_number(*pid) == own_pid &&
		    maps_segment(*pid, arena_address, arena->id))
			found = *pid;
	}
	vector_deinit(&pids);
	return found;
}

/* False if one has ended meanwhile: the kernel's listing may then have skipped another. */
static bool add_threads(int pid, int own_pid, struct map *threads)
{
	pid_vector tids = {0};
	bool is_whole = true;

	list_threads(pid, &tids);
	vector_for_each(tid, &tids) {
		int own_tid = own_number(*tid);

		is_whole = is_whole && own_tid;
		map_set(threads, map_pair_key(own_pid, own_tid), true);
	}
	vector_deinit(&tids);
	return is_whole;
}

bool find_foreign_threads(const struct map *own_pids, struct map *threads)
{
	pid_vector pids = {0};
	/* A /proc that hides process 1 may hide the program's too. */
	bool is_whole = own_number(1);

	list_processes(&pids);
	vector_for_each(pid, &pids) {
		int own_pid = own_number(*pid);
		int tries = 0;

		if (!own_pid || !map_find(own_pids, own_pid))
			continue;
		while (tries < LISTING_TRIES && !add_threads(*pid, own_pid, threads))
			tries++;
		is_whole = is_whole && tries < LISTING_TRIES;
	}
	vector_deinit(&pids);
	return is_whole;
}
