#include "utils/trace/framing.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define MAGIC_SIZE 8
#define CHECKSUM_SIZE 4
#define SYNC "\xf7\x46\x54\xd2"
#define SYNC_SIZE 4
#define SMALL_RECORD 1024
#define SEARCH_SIZE ((size_t)64 << 10)

/* Places in a record. The checksum covers all that follows it. */
enum {
	AT_CHECKSUM = 4,
	AT_LENGTH = 8,
	AT_KIND = 12
};

static const struct {
	const char *name;
	const char *magic;
} files[TRACE_FILES] = {
	[FILE_STATUS] = {"status", "\177ftrSTAT"},
	[FILE_META] = {"meta", "\177ftrMETA"},
	[FILE_EVENTS] = {"events", "\177ftrEVTS"},
};

const char *trace_file_name(enum trace_file file)
{
	return files[file].name;
}

int trace_file_open(int directory_fd, enum trace_file file)
{
	struct stat info;

	if (fstatat(directory_fd, files[file].name, &info, 0) != 0)
		return -1;
	if (!S_ISREG(info.st_mode)) {
		errno = ENOENT;
		return -1;
	}
	return openat(directory_fd, files[file].name, O_RDONLY | O_CLOEXEC);
}

size_t read_at(int fd, void *buffer, size_t size, uint64_t offset)
{
	size_t done = 0;

	while (done < size) {
		ssize_t got = pread(fd, (char *)buffer + done, size - done, (off_t)(offset + done));

		if (got > 0)
			done += got;
		else if (got == 0 || errno != EINTR)
			break;
	}
	return done;
}

bool write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t put =
			pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));

		if (put >= 0)
			done += put;
		else if (errno != EINTR)
			return false;
	}
	return true;
}

static uint32_t checksum(const void *data, size_t size)
{
	return crc32_z(0, data, size);
}

static uint32_t load_u32(const uint8_t *place)
{
	struct bytes bytes = bytes_of(place, sizeof(uint32_t));

	return bytes_fixed(&bytes, sizeof(uint32_t));
}

static void store_u32(char *place, uint32_t value)
{
	value = htole32(value);
	memcpy(place, &value, sizeof(value));
}

void put_file_header(struct text *out, enum trace_file file)
{
	size_t start = out->length;

	text_append(out, files[file].magic, MAGIC_SIZE);
	put_fixed(out, FORMAT_MAJOR, 2);
	put_fixed(out, FORMAT_MINOR, 2);
	put_fixed(out, checksum(out->data + start, out->length - start), CHECKSUM_SIZE);
}

struct file_header file_header_read(int fd, enum trace_file file)
{
	const size_t checked = FILE_HEADER_SIZE - CHECKSUM_SIZE;
	uint8_t data[FILE_HEADER_SIZE] = {0};
	bool is_whole = read_at(fd, data, sizeof(data), 0) == sizeof(data);
	struct bytes version = bytes_of(data + MAGIC_SIZE, 2);
	bool has_magic = memcmp(data, files[file].magic, MAGIC_SIZE) == 0;

	return (struct file_header){
		.has_magic = has_magic,
		.is_intact = is_whole && has_magic &&
			     load_u32(data + checked) == checksum(data, checked),
		.major = bytes_fixed(&version, 2),
	};
}

size_t record_begin(struct text *out, enum record_kind kind)
{
	size_t start = out->length;

	text_append(out, SYNC, SYNC_SIZE);
	text_repeat(out, 0, AT_KIND - AT_CHECKSUM);
	text_putc(out, (char)kind);
	return start;
}

void record_end(struct text *out, size_t start)
{
	char *record = out->data + start;
	size_t size = out->length - start;

	store_u32(record + AT_LENGTH, size - RECORD_HEADER_SIZE);
	store_u32(record + AT_CHECKSUM, checksum(record + AT_LENGTH, size - AT_LENGTH));
}

/* The size of the whole record that has this header, or 0 if it is no header. */
static size_t claimed_size(const uint8_t *header)
{
	size_t length = load_u32(header + AT_LENGTH);

	if (memcmp(header, SYNC, SYNC_SIZE) != 0 || length > RECORD_MAX_BODY)
		return 0;
	return RECORD_HEADER_SIZE + length;
}

bool record_parse(const void *data, size_t size, struct record *record)
{
	const uint8_t *start = data;
	size_t claimed = size >= RECORD_HEADER_SIZE ? claimed_size(start) : 0;

	if (!claimed || claimed > size ||
	    load_u32(start + AT_CHECKSUM) != checksum(start + AT_LENGTH, claimed - AT_LENGTH))
		return false;
	record->kind = start[AT_KIND];
	record->body = bytes_of(start + RECORD_HEADER_SIZE, claimed - RECORD_HEADER_SIZE);
	return true;
}

void record_scanner_deinit(struct record_scanner *scanner)
{
	text_deinit(&scanner->window);
}

/* The `size` bytes at the offset, or NULL if the file does not hold them. */
static const uint8_t *peek(struct record_scanner *scanner, size_t size)
{
	struct text *window = &scanner->window;
	uint64_t left = scanner->end - scanner->offset;

	if (size > left)
		return NULL;
	if (scanner->offset + size > scanner->window_offset + window->length) {
		size_t wanted = MIN(MAX(size, scanner->read_size), left);

		window->length = 0;
		char *buffer = text_reserve(window, wanted);
		window->length = read_at(scanner->fd, buffer, wanted, scanner->offset);
		scanner->window_offset = scanner->offset;
		if (window->length < size)
			return NULL;
	}
	return (const uint8_t *)window->data + (scanner->offset - scanner->window_offset);
}

/* Moves on by at least a byte, to where a record may start. */
static void search(struct record_scanner *scanner)
{
	scanner->offset++;
	while (scanner->end - scanner->offset >= RECORD_HEADER_SIZE) {
		const uint8_t *data = peek(scanner, RECORD_HEADER_SIZE);

		if (!data) {
			/* Unreadable: try again further on. */
			scanner->offset = MIN(scanner->offset + SEARCH_SIZE, scanner->end);
			continue;
		}
		size_t size = scanner->window_offset + scanner->window.length - scanner->offset;
		const uint8_t *found = memmem(data, size, SYNC, SYNC_SIZE);

		if (found) {
			scanner->offset += found - data;
			return;
		}
		scanner->offset += size - (SYNC_SIZE - 1);
	}
}

/* Many false headers that each claim much of the file must not take quadratic time. */
static bool is_worth_checking(const struct record_scanner *scanner, size_t size)
{
	return size <= SMALL_RECORD || scanner->wasted <= 2 * (scanner->end + RECORD_MAX_BODY);
}

bool record_scanner_next(struct record_scanner *scanner, struct record *record, uint64_t *skipped)
{
	uint64_t start = scanner->offset;

	for (; scanner->offset < scanner->end; search(scanner)) {
		const uint8_t *header = peek(scanner, RECORD_HEADER_SIZE);
		size_t size = header ? claimed_size(header) : RECORD_HEADER_SIZE;

		if (!size || !is_worth_checking(scanner, size))
			continue;
		const uint8_t *data = peek(scanner, size);

		if (data && record_parse(data, size, record)) {
			*skipped = scanner->offset - start;
			scanner->offset += size;
			return true;
		}
		if (data)
			scanner->wasted += size;
		else if (scanner->is_growing)
			break;
	}
	*skipped = scanner->offset - start;
	return false;
}
