/*
 * Only a trace's own files are ever moved or deleted, never a directory with all that is in it. So
 * other files, the directory's permissions and links to it stay as they are.
 */
#include "utils/trace/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "utils/base/strings.h"
#include "utils/base/vector.h"
#include "utils/trace/framing.h"
#include "utils/trace/status.h"
#include "utils/trace/writer.h"

#define DISPLACED "replaced-" /* goes before the names of files that wait to be deleted */
#define UFTRACE_MAGIC "Ftrace!"

static int open_directory(const char *path)
{
	return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* One magic is enough, since the other files may be damaged. If there is none, errno says why. */
static bool holds_trace(int directory_fd)
{
	int cause = ENOENT;

	for (enum trace_file file = 0; file < TRACE_FILES; file++) {
		AUTO_CLOSE int fd = trace_file_open(directory_fd, file);

		if (fd < 0 && errno != ENOENT)
			cause = errno;
		if (fd >= 0 && file_header_read(fd, file).has_magic)
			return true;
	}
	errno = cause;
	return false;
}

static bool holds_uftrace_data(int directory_fd)
{
	AUTO_CLOSE int fd = openat(directory_fd, "info", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char magic[sizeof(UFTRACE_MAGIC)];

	return read_at(fd, magic, sizeof(magic), 0) == sizeof(magic) &&
	       memcmp(magic, UFTRACE_MAGIC, sizeof(magic)) == 0;
}

static bool is_being_recorded(int directory_fd)
{
	AUTO_CLOSE int fd = trace_file_open(directory_fd, FILE_STATUS);

	return status_is_locked(fd);
}

static bool is_empty(const char *path)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;

	if (!directory)
		return false;
	do
		entry = readdir(directory);
	while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0));
	bool found_nothing = !entry;
	closedir(directory);
	return found_nothing;
}

struct error *directory_open_trace(const char *path, int *fd)
{
	AUTO_CLOSE int opened = open_directory(path);

	if (opened < 0 && errno == ENOENT)
		return error_create(ERROR_USAGE,
				    "no trace at %s: no such directory; make one with "
				    "`ftr record PROGRAM`, or name another with -d DIR",
				    path);
	if (opened < 0 && errno == ENOTDIR)
		return error_create(ERROR_USAGE,
				    "%s is not a trace but a file: name the directory that "
				    "`ftr record` wrote with -d DIR",
				    path);
	if (opened >= 0 && holds_trace(opened)) {
		*fd = opened;
		opened = -1; /* NOLINT(clang-analyzer-deadcode.DeadStores): its cleanup reads it */
		return NULL;
	}
	if (opened < 0 || errno != ENOENT)
		return error_from_errno("cannot read the trace %s", path);
	if (holds_uftrace_data(opened))
		return error_create(ERROR_UNSUPPORTED,
				    "%s was recorded by uftrace, whose format ftr does not read: "
				    "record the program again with `ftr record`",
				    path);
	return error_create(ERROR_CORRUPT,
			    "%s is not a trace: name the directory that `ftr record` wrote with "
			    "-d DIR",
			    path);
}

char *side_file_path(const char *directory, const char *name)
{
	return xasprintf("%s/" SIDE_FILE_PREFIX "%s", directory, name);
}

/* The names, less the prefix, that a trace's files may have. The side files come first. */
static string_vector own_names(const char *path, const char *prefix)
{
	DIR *directory = opendir(path);
	string_vector names = {0};
	const struct dirent *entry;

	while (directory && (entry = readdir(directory))) {
		if (!starts_with(entry->d_name, prefix))
			continue;
		const char *name = entry->d_name + strlen(prefix);
		if (entry->d_type != DT_DIR && starts_with(name, SIDE_FILE_PREFIX))
			vector_push(&names, xstrdup(name));
	}
	if (directory)
		closedir(directory);
	for (enum trace_file file = 0; file < TRACE_FILES; file++)
		vector_push(&names, xstrdup(trace_file_name(file)));
	return names;
}

uint64_t side_files_size(const char *directory)
{
	string_vector names = own_names(directory, "");
	uint64_t size = 0;
	struct stat status;

	for (size_t i = 0; i + TRACE_FILES < names.count; i++) {
		AUTO_FREE char *path = xasprintf("%s/%s", directory, names.items[i]);

		size += stat(path, &status) == 0 ? status.st_size : 0;
	}
	string_vector_deinit(&names);
	return size;
}

/* Returns false with errno set. */
static bool remove_files(const char *directory, const char *prefix)
{
	string_vector names = own_names(directory, prefix);
	int failure = 0;

	for (size_t i = 0; i < names.count && !failure; i++) {
		AUTO_FREE char *path = xasprintf("%s/%s%s", directory, prefix, names.items[i]);

		if (unlink(path) != 0 && errno != ENOENT)
			failure = errno;
	}
	string_vector_deinit(&names);
	errno = failure;
	return !failure;
}

struct place {
	const char *directory;
	const char *prefix;
};

/* Returns 0, also if there is no such file, or an errno value. */
static int move_file(struct place from, struct place to, const char *name)
{
	AUTO_FREE char *source = xasprintf("%s/%s%s", from.directory, from.prefix, name);
	AUTO_FREE char *target = xasprintf("%s/%s%s", to.directory, to.prefix, name);

	return rename(source, target) == 0 || errno == ENOENT ? 0 : errno;
}

/* Moves all or none. Returns false with errno set. */
static bool move_files(const char *from_directory, const char *from_prefix,
		       const char *to_directory, const char *to_prefix)
{
	const struct place from = {from_directory, from_prefix};
	const struct place to = {to_directory, to_prefix};
	string_vector names = own_names(from_directory, from_prefix);
	size_t moved = 0;
	int failure = 0;

	while (moved < names.count && !(failure = move_file(from, to, names.items[moved])))
		moved++;
	while (failure && moved)
		move_file(to, from, names.items[--moved]);
	string_vector_deinit(&names);
	errno = failure;
	return !failure;
}

const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

struct error *trace_create_temporary(const char *purpose, char **directory)
{
	AUTO_FREE char *path = xasprintf("%s/ftr-%s-XXXXXX", temporary_folder(), purpose);

	if (!mkdtemp(path))
		return error_from_errno("cannot make %s (set TMPDIR to another folder)", path);
	*directory = TAKE(path);
	return NULL;
}

struct error *trace_remove(const char *directory)
{
	AUTO_CLOSE int fd = -1;

	TRY(directory_open_trace(directory, &fd));
	if (is_being_recorded(fd))
		return error_create(ERROR_USAGE, "%s is still being recorded", directory);
	if (!remove_files(directory, DISPLACED) || !remove_files(directory, ""))
		return error_from_errno("cannot delete the trace %s", directory);
	rmdir(directory);
	return NULL;
}

static bool is_link(const char *path)
{
	struct stat info;

	return lstat(path, &info) == 0 && S_ISLNK(info.st_mode);
}

/* A name to which ".old" can be added. A link stands for the place it leads to. */
static char *plain_path(const char *given)
{
	size_t length = strlen(given);

	while (length > 1 && given[length - 1] == '/')
		length--;
	AUTO_FREE char *path = xstrndup(given, length);
	const char *last = basename(path);
	bool is_alias = is_link(path) || strcmp(last, ".") == 0 || strcmp(last, "..") == 0;
	char *real = is_alias ? realpath(path, NULL) : NULL;

	return real ? real : TAKE(path);
}

/* Succeeds if `path` is, or can be made, an empty directory, or if it holds a finished trace. */
static struct error *prepare(const char *path, bool *made, bool *has_trace)
{
	*has_trace = false;
	*made = mkdir(path, 0777) == 0;
	if (*made)
		return NULL;
	if (errno != EEXIST)
		return error_from_errno("cannot create %s (name another place with -d DIR)", path);
	if (is_link(path))
		return error_create(ERROR_USAGE,
				    "%s is a symbolic link and not a trace, so it is left alone: "
				    "remove it, or name another directory with -d DIR",
				    path);

	AUTO_CLOSE int fd = open_directory(path);
	if (fd < 0 && errno != ENOTDIR)
		return error_from_errno("cannot use %s (name another place with -d DIR)", path);
	*has_trace = fd >= 0 && holds_trace(fd);
	if (*has_trace && is_being_recorded(fd))
		return error_create(ERROR_USAGE,
				    "%s is still being recorded by another ftr: wait for it, or "
				    "name another directory with -d DIR",
				    path);
	if (*has_trace || is_empty(path))
		return NULL;
	return error_create(ERROR_USAGE,
			    "%s exists and is not a trace of ftr's, so it is left alone: move it "
			    "away, or name another directory with -d DIR",
			    path);
}

static struct error *make_room(struct claim *claim)
{
	bool has_trace;
	bool has_older;

	TRY(prepare(claim->path, &claim->made_directory, &has_trace));
	if (!has_trace)
		return NULL;
	TRY(error_wrap(prepare(claim->old_path, &claim->made_old_directory, &has_older),
		       "cannot keep the previous trace"));
	if (has_older) {
		claim->displaced_older =
			move_files(claim->old_path, "", claim->old_path, DISPLACED);
		if (!claim->displaced_older)
			return error_from_errno("cannot replace the trace %s", claim->old_path);
	}
	claim->moved_trace = move_files(claim->path, "", claim->old_path, "");
	if (!claim->moved_trace)
		return error_from_errno("cannot move the trace %s to %s (delete it, or name "
					"another place with -d DIR)",
					claim->path, claim->old_path);
	return NULL;
}

static void put_back(const struct claim *claim)
{
	if (claim->moved_trace && !move_files(claim->old_path, "", claim->path, ""))
		return;
	if (claim->displaced_older)
		move_files(claim->old_path, DISPLACED, claim->old_path, "");
	if (claim->made_old_directory)
		rmdir(claim->old_path);
	if (claim->made_directory)
		rmdir(claim->path);
}

struct error *claim_init(struct claim *claim, const char *path)
{
	*claim = (struct claim){.path = plain_path(path)};
	claim->old_path = xasprintf("%s.old", claim->path);

	struct error *error = make_room(claim);
	if (error) {
		put_back(claim);
		claim_deinit(claim);
	}
	return error;
}

void claim_deinit(struct claim *claim)
{
	free(claim->path);
	free(claim->old_path);
	*claim = (struct claim){0};
}

void claim_confirm(struct claim *claim)
{
	if (claim->displaced_older)
		remove_files(claim->old_path, DISPLACED);
	claim->displaced_older = false;
}

void claim_undo(struct claim *claim)
{
	remove_files(claim->path, "");
	put_back(claim);
}
