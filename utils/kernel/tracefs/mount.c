#include "utils/kernel/tracefs/mount.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <tracefs.h>

#include "utils/base/memory.h"

#define FIRST_PID_NAMESPACE 0xeffffffc

/* It is attached nowhere, and goes away with its descriptor. */
static int mount_privately(void)
{
	AUTO_CLOSE int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);

	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
		return -1;
	return (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);
}

static bool is_writable(const char *path)
{
	AUTO_FREE char *instances = xasprintf("%s/instances", path);

	return eaccess(instances, W_OK | X_OK) == 0;
}

static struct error *refuse(int errno_value)
{
	if (errno_value == ENODEV)
		return error_create(ERROR_UNSUPPORTED,
				    "this kernel has no tracefs; use one built with CONFIG_FTRACE");
	if (geteuid() != 0)
		return error_create(ERROR_UNSUPPORTED,
				    "kernel tracing needs root, or write access to "
				    "/sys/kernel/tracing; run ftr with sudo");
	return error_create(
		ERROR_UNSUPPORTED,
		"kernel tracing needs tracefs, and mounting it needs CAP_SYS_ADMIN; add "
		"that, or mount it writable at /sys/kernel/tracing");
}

/* In any other, the ids that ftr knows would name someone else's tasks. */
static struct error *check_pid_namespace(void)
{
	struct stat status;

	if (stat("/proc/self/ns/pid", &status) != 0 || status.st_ino == FIRST_PID_NAMESPACE)
		return NULL;
	return error_create(ERROR_UNSUPPORTED,
			    "kernel tracing needs the machine's own process ids; run ftr outside "
			    "the container, or start that with --pid=host");
}

struct error *tracefs_mount_init(struct tracefs_mount *mount)
{
	const char *path = NULL;

	*mount = (struct tracefs_mount){.fd = -1};
	tracefs_set_loglevel(TEP_LOG_NONE);
	if (tracefs_tracing_dir_is_mounted(false, &path) == 1 && is_writable(path)) {
		mount->path = xstrdup(path);
	} else {
		mount->fd = mount_privately();
		if (mount->fd < 0)
			return refuse(errno);
		mount->path = xasprintf("/proc/self/fd/%d", mount->fd);
		if (!is_writable(mount->path))
			return refuse(errno);
	}
	tracefs_set_tracing_dir(mount->path);
	return check_pid_namespace();
}

void tracefs_mount_deinit(struct tracefs_mount *mount)
{
	if (mount->path)
		tracefs_set_tracing_dir(NULL);
	free(mount->path);
	close_at_exit(&mount->fd);
}

int tracefs_lock(const struct tracefs_mount *mount, const char *folder, int operation)
{
	AUTO_FREE char *path = xasprintf("%s/%s", mount->path, folder);
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || flock(fd, operation) == 0)
		return fd;
	close(fd);
	return -1;
}
