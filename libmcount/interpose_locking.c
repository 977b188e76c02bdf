/*
 * A stand-in for mlockall that locks all but the runtime's mappings. The kernel would fill those
 * with pages, and count them against RLIMIT_MEMLOCK.
 */
#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "libmcount/by_syscall.h"
#include "libmcount/footprint.h"
#include "libmcount/loader.h"
#include "libmcount/session.h"

/* Reads /proc/self/maps. */
struct maps_reader {
	long fd;
	long offset;
	long next;
	long size;
	char text[512];
};

/* 0 at the end. */
static char next_character(struct maps_reader *reader)
{
	if (reader->next >= reader->size) {
		reader->size = SYSCALL(pread64, reader->fd, reader->text, sizeof(reader->text),
				       reader->offset);
		reader->offset += reader->size;
		reader->next = 0;
	}
	return reader->size > 0 ? reader->text[reader->next++] : '\0';
}

static uintptr_t next_address(struct maps_reader *reader)
{
	uintptr_t address = 0;

	for (char digit; (digit = next_character(reader)) >= '0';)
		address = address * 16 + (digit >= 'a' ? digit - 'a' + 10 : digit - '0');
	return address;
}

static bool next_mapping(struct maps_reader *reader, struct span *mapping)
{
	mapping->start = next_address(reader);
	mapping->end = next_address(reader);
	for (char skipped = ' '; skipped && skipped != '\n';)
		skipped = next_character(reader);
	return mapping->end;
}

/* A neighbour may have merged with the runtime's own. Like mlockall, this ignores failures. */
static void lock_outside(struct span range, const struct span *own, size_t count, int flags)
{
	if (range.start >= range.end)
		return;
	if (count) {
		lock_outside((struct span){range.start, MIN(range.end, own->start)}, own + 1,
			     count - 1, flags);
		lock_outside((struct span){MAX(range.start, own->end), range.end}, own + 1,
			     count - 1, flags);
	} else if (flags & MCL_ONFAULT) {
		SYSCALL(mlock2, range.start, range.end - range.start, MLOCK_ONFAULT);
	} else {
		SYSCALL(mlock, range.start, range.end - range.start);
	}
}

/* The kernel's own test, on the program's share. Its [vsyscall] is in the upper half. */
static bool fits_limit(long maps, const struct footprint *own)
{
	struct maps_reader reader = {.fd = maps};
	struct rlimit limit = {0};
	uint64_t size = 0;

	for (struct span mapping; next_mapping(&reader, &mapping);)
		size += (intptr_t)mapping.start < 0 ? 0 : mapping.end - mapping.start;
	SYSCALL(prlimit64, 0, RLIMIT_MEMLOCK, NULL, &limit);
	return size - own->size <= limit.rlim_cur;
}

static int lock_program(int (*real_lock)(int), long maps, const struct footprint *own, int flags)
{
	struct maps_reader reader = {.fd = maps};
	int old_errno = errno;

	/* This brings in no page, and has the kernel judge the flags and the privilege. */
	if (real_lock(flags | MCL_ONFAULT) == 0) {
		for (size_t i = 0; i < FOOTPRINT_SPANS; i++)
			SYSCALL(munlock, own->spans[i].start,
				own->spans[i].end - own->spans[i].start);
	} else if (errno != ENOMEM || !fits_limit(maps, own)) {
		return -1;
	} else if (!(flags & MCL_FUTURE)) {
		/* Nothing else ends an earlier MCL_FUTURE. */
		SYSCALL(munlockall);
	}
	errno = old_errno;
	for (struct span mapping; next_mapping(&reader, &mapping);)
		lock_outside(mapping, own->spans, FOOTPRINT_SPANS, flags);
	return flags & MCL_FUTURE ? real_lock(flags & ~MCL_CURRENT) : 0;
}

/* It takes no range to find out whether a sandbox forbids the call. */
static bool may_lock_ranges(void)
{
	return SYSCALL(mlock, 0, 0) == 0 && SYSCALL(munlock, 0, 0) == 0;
}

static int lock_all(int (*real_lock)(int), int flags)
{
	struct footprint own = runtime_footprint();
	long maps = flags & MCL_CURRENT && own.size && may_lock_ranges()
			    ? SYSCALL(openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC)
			    : -1;

	if (maps < 0)
		return real_lock(flags);

	int result = lock_program(real_lock, maps, &own, flags);

	SYSCALL(close, maps);
	return result;
}

EXPORTED int mlockall(int flags)
{
	return lock_all(REAL(mlockall), flags);
}

static int lock_by_number(int flags)
{
	return (int)REAL(syscall)(SYS_mlockall, (long)flags);
}

long mlockall_by_syscall(long number, int flags)
{
	(void)number;
	return lock_all(lock_by_number, flags);
}
