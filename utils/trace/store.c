#include "utils/trace/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "utils/base/memory.h"
#include "utils/trace/framing.h"
#include "utils/trace/status.h"

static void keep_errno(struct store *store, enum trace_file file)
{
	if (!store->error)
		store->error = error_from_errno("cannot write %s/%s", store->claim.path,
						trace_file_name(file));
}

static bool fits(const struct store *store, size_t size)
{
	uint64_t used = STATUS_FILE_SIZE + store->sizes[FILE_META] + store->sizes[FILE_EVENTS];

	return !store->limit || used + size <= store->limit;
}

bool store_append(struct store *store, enum trace_file file, struct text *records)
{
	size_t size = records->length;

	records->length = 0;
	store->is_at_limit |= !fits(store, size);
	if (store->error || store->is_at_limit)
		return false;
	if (write_at(store->fds[file], records->data, size, store->sizes[file])) {
		store->sizes[file] += size;
		return true;
	}
	keep_errno(store, file);
	/* If even this fails, readers take the half record for damage. */
	if (ftruncate(store->fds[file], (off_t)store->sizes[file]) != 0)
		keep_errno(store, file);
	return false;
}

void store_status(struct store *store, const struct trace_status *status)
{
	struct stored_status stored = {
		.status = *status,
		.meta_size = store->sizes[FILE_META],
		.events_size = store->sizes[FILE_EVENTS],
		.event_count = store->written_events,
	};

	if (!status_write(store->fds[FILE_STATUS], &stored))
		keep_errno(store, FILE_STATUS);
}

static void create_file(struct store *store, enum trace_file file)
{
	AUTO_FREE char *path = xasprintf("%s/%s", store->claim.path, trace_file_name(file));
	AUTO_TEXT struct text header = {0};

	store->fds[file] = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (store->fds[file] < 0) {
		keep_errno(store, file);
		return;
	}
	/* A file system without locks only keeps readers from knowing that the trace is live. */
	if (file == FILE_STATUS)
		flock(store->fds[file], LOCK_EX);
	put_file_header(&header, file);
	store_append(store, file, &header);
}

static void release(struct store *store)
{
	for (enum trace_file file = 0; file < TRACE_FILES; file++)
		close_at_exit(&store->fds[file]);
	claim_deinit(&store->claim);
}

struct error *store_init(struct store *store, const char *directory)
{
	*store = (struct store){0};
	TRY(claim_init(&store->claim, directory));
	for (enum trace_file file = 0; file < TRACE_FILES; file++) {
		store->fds[file] = -1;
		if (!store->error)
			create_file(store, file);
	}
	if (!store->error)
		store_status(store, &(struct trace_status){0});

	struct error *error = TAKE(store->error);

	if (error && error->errno_value == EEXIST)
		release(store); /* another recorder came first, and the files are its own */
	else if (error)
		store_discard(store);
	return error;
}

struct error *store_deinit(struct store *store)
{
	claim_confirm(&store->claim);
	release(store);
	return TAKE(store->error);
}

void store_discard(struct store *store)
{
	claim_undo(&store->claim);
	release(store);
	error_destroy(TAKE(store->error));
}
