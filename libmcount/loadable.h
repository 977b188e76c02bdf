/*
 * Tells whether a program will load the runtime. One that will not must start without LD_PRELOAD:
 * another loader complains or gives up, and a static program would hand it to its children.
 * Both ftr and the runtime start programs, so this is part of shared.h and calls nothing of libc.
 */
#pragma once

#include <fcntl.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* The kernel reads this much of a file's start, and follows this many scripts. */
#define FILE_START_SIZE 256
#define DEEPEST_SCRIPT 5

extern __attribute__((visibility("hidden"))) const ElfW(Ehdr) __ehdr_start;

/* Makes a system call. Any negative result is a failure. */
typedef long syscall_fn(long number, long a, long b, long c, long d);

union file_start {
	ElfW(Ehdr) elf;
	char text[FILE_START_SIZE + 1];
};

static inline bool begins_with(const char *text, const char *start)
{
	while (*start && *start == *text++)
		start++;
	return !*start;
}

static inline bool names_glibc_loader(const char *path)
{
	const char *name = path;

	while (*path) {
		if (*path++ == '/')
			name = path;
	}
	return begins_with(name, LD_SO) || begins_with(name, "ld.so") || begins_with(name, "ld-2.");
}

/* Returns how many bytes it has read, and terminates them. */
static inline long read_file_part(syscall_fn *call, long fd, long offset, union file_start *part)
{
	long size = call(SYS_pread64, fd, (long)part, FILE_START_SIZE, offset);

	part->text[size > 0 ? size : 0] = '\0';
	return size;
}

static inline bool elf_loads_runtime(syscall_fn *call, long fd, const ElfW(Ehdr) * header,
				     const char *path)
{
	if (header->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
	    header->e_machine != __ehdr_start.e_machine)
		return false;
	for (size_t i = 0; i < header->e_phnum; i++) {
		ElfW(Phdr) segment = {0};
		union file_start loader;

		call(SYS_pread64, fd, (long)&segment, sizeof(segment),
		     (long)(header->e_phoff + i * sizeof(segment)));
		if (segment.p_type != PT_INTERP)
			continue;
		read_file_part(call, fd, (long)segment.p_offset, &loader);
		return names_glibc_loader(loader.text);
	}
	/* The loader has no loader, but it does preload into the program that it is given. */
	return names_glibc_loader(path);
}

/* The loader then ignores LD_PRELOAD. */
static inline bool changes_identity(syscall_fn *call, const struct stat *file)
{
	return (file->st_mode & S_ISUID && file->st_uid != call(SYS_getuid, 0, 0, 0, 0)) ||
	       (file->st_mode & S_ISGID && file->st_gid != call(SYS_getgid, 0, 0, 0, 0));
}

/* Cuts the first word after `#!` out of the text. */
static inline const char *interpreter_of(char *script)
{
	char *start = script + 2;

	while (*start == ' ' || *start == '\t')
		start++;

	char *end = start;

	while (*end && *end != ' ' && *end != '\t' && *end != '\n')
		end++;
	*end = '\0';
	return start;
}

/* What cannot be read is taken to load it. */
static inline bool file_loads_runtime(syscall_fn *call, int folder, const char *path, int depth)
{
	struct stat status = {0};
	union file_start start;

	/* Opening a device or a FIFO would have effects. */
	if (call(SYS_newfstatat, folder, (long)path, (long)&status, 0) < 0 ||
	    !S_ISREG(status.st_mode))
		return true;

	long fd = call(SYS_openat, folder, (long)path, O_RDONLY | O_CLOEXEC, 0);
	long size = read_file_part(call, fd, 0, &start);
	bool is_elf = size >= (long)sizeof(start.elf) && begins_with(start.text, ELFMAG);
	bool loads = !is_elf || elf_loads_runtime(call, fd, &start.elf, path);

	if (fd >= 0)
		call(SYS_close, fd, 0, 0, 0);
	if (begins_with(start.text, "#!") && depth < DEEPEST_SCRIPT)
		return file_loads_runtime(call, AT_FDCWD, interpreter_of(start.text), depth + 1);
	return loads && !changes_identity(call, &status);
}

static inline bool would_load_runtime(syscall_fn *call, int folder, const char *path,
				      char *const *environment)
{
	/* For ldd, the loader lists the libraries and runs nothing. */
	for (; environment && *environment; environment++) {
		if (begins_with(*environment, "LD_TRACE_LOADED_OBJECTS="))
			return false;
	}
	return file_loads_runtime(call, folder, path, 0);
}
