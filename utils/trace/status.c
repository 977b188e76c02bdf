#include "utils/trace/status.h"

#include <errno.h>
#include <sys/file.h>

#include "utils/trace/framing.h"

/* A loss of a kind that is newer than this reader is still a loss. */
static enum loss_kind known_kind(uint64_t kind)
{
	return kind < LOSS_KINDS ? (enum loss_kind)kind : LOSS_OTHER;
}

bool status_write(int fd, const struct stored_status *stored)
{
	const struct trace_status *status = &stored->status;
	AUTO_TEXT struct text out = {0};

	put_file_header(&out, FILE_STATUS);
	size_t start = record_begin(&out, RECORD_STATUS);
	put_varint(&out, status->finished ? STATUS_FINISHED : 0);
	put_varint(&out, (uint32_t)status->wait_status);
	put_varint(&out, status->waits);
	put_varint(&out, status->wait_time);
	put_varint(&out, stored->meta_size);
	put_varint(&out, stored->events_size);
	put_varint(&out, stored->event_count);
	put_varint(&out, LOSS_KINDS);
	for (size_t kind = 0; kind < LOSS_KINDS; kind++)
		put_varint(&out, status->losses[kind]);
	record_end(&out, start);
	text_repeat(&out, 0, STATUS_FILE_SIZE - out.length);
	return write_at(fd, out.data, out.length, 0);
}

bool status_read(int fd, struct stored_status *stored)
{
	uint8_t data[STATUS_FILE_SIZE - FILE_HEADER_SIZE];
	size_t size = read_at(fd, data, sizeof(data), FILE_HEADER_SIZE);
	struct stored_status found = {0};
	struct record record;

	if (!record_parse(data, size, &record) || record.kind != RECORD_STATUS)
		return false;
	struct bytes *body = &record.body;
	found.status.finished = bytes_varint(body) & STATUS_FINISHED;
	found.status.wait_status = (int32_t)bytes_varint32(body);
	found.status.waits = bytes_varint(body);
	found.status.wait_time = bytes_varint(body);
	found.meta_size = bytes_varint(body);
	found.events_size = bytes_varint(body);
	found.event_count = bytes_varint(body);
	uint64_t kinds = bytes_varint(body);
	for (uint64_t kind = 0; kind < kinds && !body->failed; kind++)
		found.status.losses[known_kind(kind)] += bytes_varint(body);
	if (!body->failed)
		*stored = found;
	return !body->failed;
}

bool status_is_locked(int fd)
{
	if (flock(fd, LOCK_SH | LOCK_NB) != 0)
		return errno == EWOULDBLOCK;
	flock(fd, LOCK_UN);
	return false;
}
