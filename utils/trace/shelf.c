#include "utils/trace/shelf.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "utils/base/memory.h"
#include "utils/trace/directory.h"
#include "utils/trace/framing.h"

#define BYTES_IN_MEMORY (16 << 10)

/* A write past `ulimit -f` would kill the process. */
static int open_file(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY)
		return -1;
	return open(temporary_folder(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
}

void shelf_deinit(struct shelf *shelf)
{
	text_deinit(&shelf->memory);
	if (shelf->has_tried_file)
		close_at_exit(&shelf->fd);
}

static bool append_to_file(struct shelf *shelf, const void *bytes, uint32_t size)
{
	if (!shelf->has_tried_file)
		shelf->fd = open_file();
	shelf->has_tried_file = true;
	if (shelf->fd < 0 || !write_at(shelf->fd, bytes, size, shelf->file_size))
		return false;
	shelf->file_size += size;
	return true;
}

struct shelf_place shelf_put(struct shelf *shelf, const void *bytes, uint32_t size)
{
	if (shelf->memory.length >= BYTES_IN_MEMORY && append_to_file(shelf, bytes, size))
		return (struct shelf_place){shelf->file_size - size, size, true};
	text_append(&shelf->memory, bytes, size);
	return (struct shelf_place){shelf->memory.length - size, size, false};
}

void shelf_get(const struct shelf *shelf, struct shelf_place place, void *out)
{
	if (!place.is_in_file)
		memcpy(out, shelf->memory.data + place.offset, place.size);
	else if (read_at(shelf->fd, out, place.size, place.offset) != place.size)
		abort();
}
