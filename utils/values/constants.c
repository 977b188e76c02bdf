#include "utils/values/constants.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <locale.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

#define SOCKET_TYPE_MASK 0xf

struct constant {
	const char *name;
	uint32_t value;
	uint32_t mask;
};

struct constant_set {
	const char *name;
	enum type_kind kind;
	const struct constant *constants; /* the last has no name */
};

/* clang-format off */
#define VALUE(name) {#name, (uint32_t)(name), 0}
#define FLAG(name) {#name, name, name}
#define FIELD(name, mask) {#name, name, mask}
#define ONE_OF(name, ...) {name, TYPE_ENUM, (const struct constant[]){__VA_ARGS__, {0}}}
#define ANY_OF(name, ...) {name, TYPE_FLAGS, (const struct constant[]){__VA_ARGS__, {0}}}

/* A flag that includes another, as O_SYNC does O_DSYNC, comes before it. */
static const struct constant_set sets[] = {
	ANY_OF("open_flags", FIELD(O_RDONLY, O_ACCMODE), FIELD(O_WRONLY, O_ACCMODE),
	       FIELD(O_RDWR, O_ACCMODE), FLAG(O_TMPFILE), FLAG(O_CREAT), FLAG(O_EXCL),
	       FLAG(O_NOCTTY), FLAG(O_TRUNC), FLAG(O_APPEND), FLAG(O_NONBLOCK), FLAG(O_SYNC),
	       FLAG(O_DSYNC), FLAG(O_ASYNC), FLAG(O_DIRECT), FLAG(O_DIRECTORY), FLAG(O_NOFOLLOW),
	       FLAG(O_NOATIME), FLAG(O_PATH), FLAG(O_CLOEXEC)),
	ANY_OF("fd_flags", FLAG(O_NONBLOCK), FLAG(O_DIRECT), FLAG(O_CLOEXEC)),
	ONE_OF("dirfd", VALUE(AT_FDCWD)),
	ANY_OF("at_flags", FLAG(AT_SYMLINK_NOFOLLOW), FLAG(AT_SYMLINK_FOLLOW),
	       FLAG(AT_NO_AUTOMOUNT), FLAG(AT_EMPTY_PATH)),
	ANY_OF("unlink_flags", FLAG(AT_REMOVEDIR)),
	ANY_OF("access_mode", VALUE(F_OK), FLAG(R_OK), FLAG(W_OK), FLAG(X_OK)),
	ANY_OF("access_flags", FLAG(AT_EACCESS), FLAG(AT_SYMLINK_NOFOLLOW),
	       FLAG(AT_EMPTY_PATH)),
	ONE_OF("whence", VALUE(SEEK_SET), VALUE(SEEK_CUR), VALUE(SEEK_END), VALUE(SEEK_DATA),
	       VALUE(SEEK_HOLE)),
	ONE_OF("fcntl_command", VALUE(F_DUPFD), VALUE(F_GETFD), VALUE(F_SETFD),
	       VALUE(F_GETFL), VALUE(F_SETFL), VALUE(F_GETLK), VALUE(F_SETLK), VALUE(F_SETLKW),
	       VALUE(F_SETOWN), VALUE(F_GETOWN), VALUE(F_OFD_GETLK), VALUE(F_OFD_SETLK),
	       VALUE(F_OFD_SETLKW), VALUE(F_DUPFD_CLOEXEC), VALUE(F_SETPIPE_SZ),
	       VALUE(F_GETPIPE_SZ), VALUE(F_ADD_SEALS), VALUE(F_GET_SEALS)),
	ANY_OF("flock_operation", FLAG(LOCK_SH), FLAG(LOCK_EX), FLAG(LOCK_UN),
	       FLAG(LOCK_NB)),
	ONE_OF("buffering", VALUE(_IOFBF), VALUE(_IOLBF), VALUE(_IONBF)),
	ANY_OF("protection", VALUE(PROT_NONE), FLAG(PROT_READ), FLAG(PROT_WRITE),
	       FLAG(PROT_EXEC)),
	ANY_OF("map_flags", FIELD(MAP_SHARED, MAP_TYPE), FIELD(MAP_PRIVATE, MAP_TYPE),
	       FIELD(MAP_SHARED_VALIDATE, MAP_TYPE), FLAG(MAP_FIXED), FLAG(MAP_ANONYMOUS),
	       FLAG(MAP_GROWSDOWN), FLAG(MAP_DENYWRITE), FLAG(MAP_LOCKED), FLAG(MAP_NORESERVE),
	       FLAG(MAP_POPULATE), FLAG(MAP_NONBLOCK), FLAG(MAP_STACK), FLAG(MAP_HUGETLB),
	       FLAG(MAP_FIXED_NOREPLACE)),
	ANY_OF("remap_flags", FLAG(MREMAP_MAYMOVE), FLAG(MREMAP_FIXED)),
	ANY_OF("sync_flags", FLAG(MS_ASYNC), FLAG(MS_SYNC), FLAG(MS_INVALIDATE)),
	ONE_OF("advice", VALUE(MADV_NORMAL), VALUE(MADV_RANDOM), VALUE(MADV_SEQUENTIAL),
	       VALUE(MADV_WILLNEED), VALUE(MADV_DONTNEED), VALUE(MADV_FREE), VALUE(MADV_REMOVE),
	       VALUE(MADV_DONTFORK), VALUE(MADV_DOFORK), VALUE(MADV_HUGEPAGE),
	       VALUE(MADV_NOHUGEPAGE), VALUE(MADV_DONTDUMP), VALUE(MADV_DODUMP),
	       VALUE(MADV_WIPEONFORK)),
	ONE_OF("signal", VALUE(SIGHUP), VALUE(SIGINT), VALUE(SIGQUIT), VALUE(SIGILL),
	       VALUE(SIGTRAP), VALUE(SIGABRT), VALUE(SIGBUS), VALUE(SIGFPE), VALUE(SIGKILL),
	       VALUE(SIGUSR1), VALUE(SIGSEGV), VALUE(SIGUSR2), VALUE(SIGPIPE), VALUE(SIGALRM),
	       VALUE(SIGTERM), VALUE(SIGSTKFLT), VALUE(SIGCHLD), VALUE(SIGCONT), VALUE(SIGSTOP),
	       VALUE(SIGTSTP), VALUE(SIGTTIN), VALUE(SIGTTOU), VALUE(SIGURG), VALUE(SIGXCPU),
	       VALUE(SIGXFSZ), VALUE(SIGVTALRM), VALUE(SIGPROF), VALUE(SIGWINCH), VALUE(SIGIO),
	       VALUE(SIGPWR), VALUE(SIGSYS)),
	ONE_OF("mask_change", VALUE(SIG_BLOCK), VALUE(SIG_UNBLOCK), VALUE(SIG_SETMASK)),
	ANY_OF("wait_flags", FLAG(WNOHANG), FLAG(WUNTRACED), FLAG(WEXITED), FLAG(WCONTINUED),
	       FLAG(WNOWAIT)),
	ONE_OF("clock", VALUE(CLOCK_REALTIME), VALUE(CLOCK_MONOTONIC),
	       VALUE(CLOCK_PROCESS_CPUTIME_ID), VALUE(CLOCK_THREAD_CPUTIME_ID),
	       VALUE(CLOCK_MONOTONIC_RAW), VALUE(CLOCK_REALTIME_COARSE),
	       VALUE(CLOCK_MONOTONIC_COARSE), VALUE(CLOCK_BOOTTIME), VALUE(CLOCK_TAI)),
	ONE_OF("timer", VALUE(ITIMER_REAL), VALUE(ITIMER_VIRTUAL), VALUE(ITIMER_PROF)),
	ONE_OF("resource", VALUE(RLIMIT_CPU), VALUE(RLIMIT_FSIZE), VALUE(RLIMIT_DATA),
	       VALUE(RLIMIT_STACK), VALUE(RLIMIT_CORE), VALUE(RLIMIT_RSS), VALUE(RLIMIT_NPROC),
	       VALUE(RLIMIT_NOFILE), VALUE(RLIMIT_MEMLOCK), VALUE(RLIMIT_AS)),
	ONE_OF("usage", VALUE(RUSAGE_SELF), VALUE(RUSAGE_CHILDREN), VALUE(RUSAGE_THREAD)),
	ONE_OF("setting", VALUE(_SC_ARG_MAX), VALUE(_SC_CLK_TCK), VALUE(_SC_OPEN_MAX),
	       VALUE(_SC_PAGESIZE), VALUE(_SC_NPROCESSORS_CONF), VALUE(_SC_NPROCESSORS_ONLN),
	       VALUE(_SC_PHYS_PAGES), VALUE(_SC_AVPHYS_PAGES)),
	ONE_OF("prctl_option", VALUE(PR_SET_PDEATHSIG), VALUE(PR_GET_PDEATHSIG),
	       VALUE(PR_GET_DUMPABLE), VALUE(PR_SET_DUMPABLE), VALUE(PR_SET_NAME),
	       VALUE(PR_GET_NAME), VALUE(PR_SET_SECCOMP), VALUE(PR_SET_TIMERSLACK),
	       VALUE(PR_SET_CHILD_SUBREAPER), VALUE(PR_SET_NO_NEW_PRIVS)),
	ONE_OF("locale_category", VALUE(LC_CTYPE), VALUE(LC_NUMERIC), VALUE(LC_TIME),
	       VALUE(LC_COLLATE), VALUE(LC_MONETARY), VALUE(LC_MESSAGES), VALUE(LC_ALL)),
	ANY_OF("dlopen_flags", FLAG(RTLD_LAZY), FLAG(RTLD_NOW), FLAG(RTLD_NOLOAD),
	       FLAG(RTLD_DEEPBIND), FLAG(RTLD_GLOBAL), FLAG(RTLD_NODELETE)),
	ONE_OF("family", VALUE(AF_UNSPEC), VALUE(AF_UNIX), VALUE(AF_INET), VALUE(AF_INET6),
	       VALUE(AF_NETLINK), VALUE(AF_PACKET), VALUE(AF_VSOCK)),
	ANY_OF("socket_type", FIELD(SOCK_STREAM, SOCKET_TYPE_MASK),
	       FIELD(SOCK_DGRAM, SOCKET_TYPE_MASK), FIELD(SOCK_RAW, SOCKET_TYPE_MASK),
	       FIELD(SOCK_SEQPACKET, SOCKET_TYPE_MASK), FLAG(SOCK_NONBLOCK), FLAG(SOCK_CLOEXEC)),
	ONE_OF("socket_level", VALUE(IPPROTO_IP), VALUE(SOL_SOCKET), VALUE(IPPROTO_TCP),
	       VALUE(IPPROTO_UDP), VALUE(IPPROTO_IPV6)),
	ANY_OF("message_flags", FLAG(MSG_OOB), FLAG(MSG_PEEK), FLAG(MSG_DONTROUTE),
	       FLAG(MSG_TRUNC), FLAG(MSG_DONTWAIT), FLAG(MSG_EOR), FLAG(MSG_WAITALL),
	       FLAG(MSG_ERRQUEUE), FLAG(MSG_NOSIGNAL), FLAG(MSG_MORE), FLAG(MSG_CMSG_CLOEXEC)),
	ONE_OF("shutdown_mode", VALUE(SHUT_RD), VALUE(SHUT_WR), VALUE(SHUT_RDWR)),
	ANY_OF("epoll_flags", FLAG(EPOLL_CLOEXEC)),
	ONE_OF("epoll_operation", VALUE(EPOLL_CTL_ADD), VALUE(EPOLL_CTL_DEL),
	       VALUE(EPOLL_CTL_MOD)),
	ANY_OF("eventfd_flags", FLAG(EFD_SEMAPHORE), FLAG(EFD_NONBLOCK), FLAG(EFD_CLOEXEC)),
};
/* clang-format on */

bool constants_add_type(type_table *types, const char *name, size_t length, uint32_t *index)
{
	for (const struct constant_set *set = sets; set < sets + ARRAY_SIZE(sets); set++) {
		if (strncmp(set->name, name, length) != 0 || set->name[length])
			continue;

		struct type type = {
			.kind = set->kind,
			.size = sizeof(int),
			.target = type_table_add_scalar(
				types, set->kind == TYPE_ENUM ? TYPE_SIGNED : TYPE_HEX,
				sizeof(int)),
		};
		for (const struct constant *constant = set->constants; constant->name; constant++)
			type_add_constant(&type, constant->name, constant->value, constant->mask);
		*index = type_table_add(types, type);
		return true;
	}
	return false;
}
