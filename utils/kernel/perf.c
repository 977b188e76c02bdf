#include "utils/kernel/perf.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "utils/base/small_file.h"

#define HIGHEST_USABLE_PARANOIA 2

int perf_open(const struct perf_event_attr *attributes, pid_t pid, int cpu, int group)
{
	return (int)syscall(SYS_perf_event_open, attributes, pid, cpu, group, PERF_FLAG_FD_CLOEXEC);
}

struct error *perf_refusal(int errno_value)
{
	AUTO_FREE char *setting = read_small_file("/proc/sys/kernel/perf_event_paranoid");
	long paranoia = setting ? strtol(setting, NULL, 10) : 0;

	if (errno_value == EACCES && paranoia > HIGHEST_USABLE_PARANOIA)
		return error_create(
			ERROR_UNSUPPORTED,
			"perf events are forbidden, because kernel.perf_event_paranoid is "
			"%ld; run 'sysctl kernel.perf_event_paranoid=%d' as root",
			paranoia, HIGHEST_USABLE_PARANOIA);
	if (errno_value == ENOSYS && !setting)
		return error_create(ERROR_UNSUPPORTED, "this kernel has no perf events; use one "
						       "built with CONFIG_PERF_EVENTS");
	if (errno_value == EACCES || errno_value == EPERM || errno_value == ENOSYS)
		return error_create(
			ERROR_UNSUPPORTED,
			"perf events are forbidden by a security policy; in a container, "
			"allow perf_event_open or add CAP_PERFMON");
	errno = errno_value;
	return error_from_errno("cannot open a perf event");
}
