#include "utils/kernel/tracefs/journal.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "utils/base/small_file.h"
#include "utils/kernel/tracefs/setting.h"

/* Like the settings, it does not outlast a reboot. */
#define JOURNAL_FOLDER "/run/ftr-kernel"

static int open_locked(const char *path, int flags)
{
	int fd = open(path, O_RDWR | O_APPEND | O_CLOEXEC | O_NOFOLLOW | flags, 0600);

	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
		return fd;
	close(fd);
	return -1;
}

void journal_open(struct journal *journal)
{
	mkdir(JOURNAL_FOLDER, 0700);
	journal->path = xasprintf(JOURNAL_FOLDER "/%d", getpid());
	journal->fd = open_locked(journal->path, O_CREAT | O_EXCL);
}

/* Each line is a newline, a file's name, a space and its value. */
static void put_back(const char *path)
{
	AUTO_FREE char *lines = read_small_file(path);

	for (char *line; lines && (line = strrchr(lines, '\n'));) {
		char *value = line + 1;
		const char *file = strsep(&value, " ");

		if (value)
			error_destroy(setting_write(NULL, file, value));
		*line = '\0';
	}
}

void journal_close(struct journal *journal)
{
	if (journal->fd >= 0) {
		put_back(journal->path);
		unlink(journal->path);
		close(journal->fd);
		rmdir(JOURNAL_FOLDER);
	}
	free(journal->path);
	*journal = (struct journal){.fd = -1};
}

struct error *journal_remember(struct journal *journal, const char *file)
{
	AUTO_FREE char *value = setting_read(NULL, file);

	if (!value)
		return error_create(ERROR_UNSUPPORTED, "this kernel's tracefs lacks %s", file);
	if (dprintf(journal->fd, "\n%s %s", file, value) < 0)
		return error_from_errno("cannot save the kernel's settings in %s", journal->path);
	return NULL;
}

bool journals_exist(void)
{
	return eaccess(JOURNAL_FOLDER, W_OK) == 0;
}

void journals_close_abandoned(void)
{
	DIR *folder = opendir(JOURNAL_FOLDER);

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		struct journal journal = {.path = xasprintf(JOURNAL_FOLDER "/%s", entry->d_name)};

		journal.fd = open_locked(journal.path, 0);
		journal_close(&journal);
	}
	closedir(folder);
}
