#include "utils/record/process_status.h"

#include <dirent.h>
#include <string.h>

#include "utils/base/small_file.h"

#define STAT_STATE 3

/* The second field is the name, which may hold spaces and parentheses. */
static char *read_fields_from(pid_t pid, int field)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/stat", pid);
	AUTO_FREE char *line = read_small_file(path);
	const char *before = line ? strrchr(line, ')') : NULL;

	for (int i = STAT_STATE; before && i <= field; i++)
		before = strchr(before + 1, ' ');
	return before ? xstrdup(before + 1) : NULL;
}

char process_state(pid_t pid)
{
	AUTO_FREE char *fields = read_fields_from(pid, STAT_STATE);

	return fields ? *fields : '\0';
}

bool process_stat_field(pid_t pid, enum stat_field field, uint64_t *value)
{
	AUTO_FREE char *fields = read_fields_from(pid, field);

	if (fields)
		*value = strtoull(fields, NULL, 10);
	return fields;
}

/* Its first thread may have ended. Under ptrace, the letter is a small one. */
bool process_is_stopped(pid_t pid)
{
	pid_vector tids = {0};
	bool is_stopped = false;

	list_threads(pid, &tids);
	for (size_t i = 0; i < tids.count && !is_stopped; i++) {
		char state = process_state(tids.items[i]);

		is_stopped = state == 'T' || state == 't';
	}
	vector_deinit(&tids);
	return is_stopped;
}

static void list_numbers(const char *path, pid_vector *numbers)
{
	DIR *folder = opendir(path);

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		pid_t number = (pid_t)strtol(entry->d_name, NULL, 10);

		if (number)
			vector_push(numbers, number);
	}
	closedir(folder);
}

void list_processes(pid_vector *pids)
{
	list_numbers("/proc", pids);
}

void list_threads(pid_t pid, pid_vector *tids)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/task", pid);

	list_numbers(path, tids);
}
