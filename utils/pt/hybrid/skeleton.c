#include "utils/pt/hybrid/skeleton.h"

#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <sys/mman.h>

#include "utils/reader/reader.h"

#define FIRST_CAPACITY (1 << 20)
#define LARGEST_GROWTH (256 << 20)

typedef VECTOR(uint64_t) place_vector;

struct collector {
	struct skeleton *skeleton;
	place_vector *open_calls; /* by stream */
	int failure;              /* errno */
};

/* The disk's room is claimed first, as a write to a mapping cannot fail politely. */
static int grow(struct skeleton *skeleton)
{
	uint64_t more = MIN(MAX(skeleton->capacity, FIRST_CAPACITY), LARGEST_GROWTH);
	uint64_t capacity = skeleton->capacity + more;
	int failure = posix_fallocate(skeleton->fd, (off_t)skeleton->capacity, (off_t)more);

	if (failure)
		return failure;

	void *file =
		skeleton->file
			? mremap(skeleton->file, skeleton->capacity, capacity, MREMAP_MAYMOVE)
			: mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, skeleton->fd, 0);

	if (file == MAP_FAILED)
		return errno;
	skeleton->file = file;
	skeleton->capacity = capacity;
	return 0;
}

/* Copies the event's payload behind a head of this size, and returns the head's place. */
static uint64_t store(struct skeleton *skeleton, size_t head_size, const struct event *event)
{
	const size_t alignment = alignof(struct hooked_call);
	uint64_t place = skeleton->size;

	if (event->payload_size)
		memcpy(skeleton->file + place + head_size, event->payload, event->payload_size);
	skeleton->size += (head_size + event->payload_size + alignment - 1) / alignment * alignment;
	return place;
}

void skeleton_join(const struct skeleton *skeleton, struct call_list *list, struct call_list *later)
{
	if (!later->count)
		return;
	if (list->count)
		skeleton_call(skeleton, list->last)->next = later->first;
	else
		list->first = later->first;
	list->last = later->last;
	list->count += later->count;
	*later = (struct call_list){0};
}

uint64_t skeleton_calls_left(const struct skeleton *skeleton)
{
	uint64_t count = 0;

	for (size_t i = 0; i < skeleton->trace->threads.count; i++)
		count += skeleton->lists[i].count;
	return count;
}

static uint64_t add_entry(struct skeleton *skeleton, const struct event *entry)
{
	uint64_t place = store(skeleton, offsetof(struct hooked_call, arguments), entry);
	struct hooked_call *call = skeleton_call(skeleton, place);

	call->entry_time = entry->time + skeleton->clock_offset;
	call->function = entry->function;
	call->arguments_size = entry->payload_size;
	call->entry_flags = entry->flags & EVENT_INHERITED;
	skeleton_join(skeleton, &skeleton->lists[entry->thread],
		      &(struct call_list){place, place, 1});
	return place;
}

static void add_exit(struct skeleton *skeleton, uint64_t place, const struct event *exit)
{
	struct hooked_call *call = skeleton_call(skeleton, place);

	call->exit_time = exit->time + skeleton->clock_offset;
	call->result = store(skeleton, 0, exit);
	call->result_size = exit->payload_size;
	call->exit_flags = exit->flags & (EVENT_UNWOUND | EVENT_UNFINISHED | EVENT_ESTIMATED);
}

static bool collect(void *context, const struct batch *batch)
{
	struct collector *collector = context;
	struct skeleton *skeleton = collector->skeleton;
	place_vector *open = &collector->open_calls[batch->stream];

	for (const struct event *event = batch->events; event < batch->events + batch->count;
	     event++) {
		if (skeleton->capacity < skeleton->size + 2 * (size_t)UINT16_MAX)
			collector->failure = grow(skeleton);
		if (collector->failure)
			return false;
		if (event->kind == EVENT_ENTRY)
			vector_push(open, add_entry(skeleton, event));
		else if (event->kind == EVENT_EXIT && open->count)
			add_exit(skeleton, open->items[--open->count], event);
	}
	return true;
}

/* In time order, as a thread's calls may be on many stacks. */
static struct error *read_calls(struct skeleton *skeleton)
{
	size_t stream_count = skeleton->trace->streams.count;
	AUTO_FREE place_vector *open_calls = xcalloc(stream_count + 1, sizeof(*open_calls));
	struct collector collector = {skeleton, open_calls, 0};
	struct reader reader;

	TRY(reader_init(&reader, skeleton->trace, NULL));

	struct error *error = reader_by_time(&reader, collect, &collector);

	reader_deinit(&reader);
	for (size_t i = 0; i < stream_count; i++)
		vector_deinit(&open_calls[i]);
	errno = collector.failure;
	if (!error && collector.failure)
		return error_from_errno(
			"cannot keep libmcount's calls in %s (set TMPDIR to another "
			"folder)",
			skeleton->trace->directory);
	return error;
}

static struct error *fill(struct skeleton *skeleton, const char *directory,
			  enum demangle_style style)
{
	AUTO_FREE char *path = xasprintf("%s/calls", directory);

	skeleton->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (skeleton->fd < 0)
		return error_from_errno("cannot create %s", path);
	unlink(path);
	TRY(trace_open(directory, style, &skeleton->trace));
	skeleton->lists = xcalloc(skeleton->trace->threads.count + 1, sizeof(*skeleton->lists));
	return read_calls(skeleton);
}

struct error *skeleton_create(const char *directory, enum demangle_style style,
			      int64_t clock_offset, struct skeleton **skeleton)
{
	struct skeleton *made = xcalloc(1, sizeof(*made));

	made->clock_offset = clock_offset;
	made->size = alignof(struct hooked_call);

	struct error *error = fill(made, directory, style);

	if (error)
		skeleton_destroy(made);
	else
		*skeleton = made;
	return error;
}

void skeleton_destroy(struct skeleton *skeleton)
{
	if (!skeleton)
		return;
	if (skeleton->file)
		munmap(skeleton->file, skeleton->capacity);
	if (skeleton->trace)
		trace_close(skeleton->trace);
	close_at_exit(&skeleton->fd);
	free(skeleton->lists);
	free(skeleton);
}
