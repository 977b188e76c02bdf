#include "libmcount/held_file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "libmcount/system.h"

/* The kernel's table grows to the highest number in use, and fork copies it. */
#define HIGHEST_DESCRIPTOR 32768
/* No more than one in so many of the program's descriptors is taken. */
#define SHARE_OF_LIMIT 4

static bool identify_event(struct held_file *file)
{
	return SYSCALL(ioctl, file->fd, PERF_EVENT_IOC_ID, &file->identity) == 0;
}

static bool identify_inode(struct held_file *file, const char *path)
{
	struct stat status = {0};
	long result = path ? SYSCALL(stat, path, &status) : SYSCALL(fstat, file->fd, &status);

	file->device = status.st_dev;
	file->identity = status.st_ino;
	return result == 0;
}

bool held_file_is_ours(const struct held_file *file)
{
	struct held_file found = {.fd = file->fd};

	return file->identity &&
	       (file->device ? identify_inode(&found, NULL) : identify_event(&found)) &&
	       found.device == file->device && found.identity == file->identity;
}

void held_file_release(struct held_file *file)
{
	if (held_file_is_ours(file))
		SYSCALL(close, file->fd);
	*file = (struct held_file){0};
}

/* A copy as near to the limit as there is room, or a negative number. */
static long copy_far_up(int fd)
{
	struct rlimit limit = {0};
	long copy = -1;

	SYSCALL(getrlimit, RLIMIT_NOFILE, &limit);

	uint64_t end = MIN(limit.rlim_cur, HIGHEST_DESCRIPTOR);
	uint64_t room = end / SHARE_OF_LIMIT;

	for (uint64_t distance = 1; copy < 0 && distance < 2 * room; distance *= 2)
		copy = SYSCALL(fcntl, fd, F_DUPFD_CLOEXEC, end - MIN(distance, room));
	return copy;
}

/* The kernel gave it the lowest free number, which the program may be counting on. */
static bool move_away(struct held_file *file, struct held_file *opened)
{
	*file = *opened;
	file->fd = held_file_is_ours(opened) ? (int32_t)copy_far_up(opened->fd) : -1;
	held_file_release(opened);
	if (held_file_is_ours(file))
		return true;
	*file = (struct held_file){0};
	return false;
}

bool held_file_open_event(struct held_file *file, const struct perf_event_attr *attributes,
			  const struct held_file *leader)
{
	struct held_file opened = {
		.fd = (int32_t)SYSCALL(perf_event_open, attributes, 0, -1, leader ? leader->fd : -1,
				       PERF_FLAG_FD_CLOEXEC),
	};

	return opened.fd >= 0 && identify_event(&opened) && move_away(file, &opened);
}

bool held_file_open_path(struct held_file *file, const char *path)
{
	struct held_file opened = {.fd = (int32_t)SYSCALL(open, path, O_RDONLY | O_CLOEXEC)};

	/* By its path: another thread may have put something else under the number already. */
	return opened.fd >= 0 && identify_inode(&opened, path) && move_away(file, &opened);
}
