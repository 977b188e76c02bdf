#include "utils/record/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "utils/base/vector.h"

typedef VECTOR(int) descriptor_vector;

static descriptor_vector list_descriptors(void)
{
	descriptor_vector descriptors = {0};
	DIR *folder = opendir("/proc/self/fd");

	if (!folder)
		return descriptors;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (entry->d_name[0] != '.' && fd != dirfd(folder))
			vector_push(&descriptors, fd);
	}
	closedir(folder);
	return descriptors;
}

/* Whatever ftr opens itself is closed on exec. */
static bool is_inherited_pipe(int fd)
{
	struct stat status;

	return fcntl(fd, F_GETFD) == 0 && fstat(fd, &status) == 0 &&
	       (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

void release_inherited_pipes(bool only_stdin)
{
	descriptor_vector descriptors = list_descriptors();
	AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

	vector_for_each(fd, &descriptors) {
		if ((only_stdin ? *fd == STDIN_FILENO : *fd != STDERR_FILENO) &&
		    is_inherited_pipe(*fd))
			dup2(nothing, *fd);
	}
	vector_deinit(&descriptors);
}

void close_all_descriptors_but(int kept)
{
	descriptor_vector descriptors = list_descriptors();

	vector_for_each(fd, &descriptors) {
		if (*fd != kept)
			close(*fd);
	}
	vector_deinit(&descriptors);
}
