#include "utils/base/bytes.h"

#include "utils/base/memory.h"

uint64_t bytes_fixed(struct bytes *bytes, size_t size)
{
	const uint8_t *data = bytes_take(bytes, size);
	uint64_t value = 0;

	while (data && size)
		value = value << 8 | data[--size];
	return value;
}

struct bytes bytes_blob(struct bytes *bytes)
{
	size_t size = bytes_varint(bytes);
	const uint8_t *data = bytes_take(bytes, size);

	return bytes->failed ? (struct bytes){.failed = true} : bytes_of(data, size);
}

char *bytes_string(struct bytes *bytes)
{
	struct bytes blob = bytes_blob(bytes);

	return blob.left ? xstrndup((const char *)blob.next, blob.left) : xstrdup("");
}

void put_fixed(struct text *out, uint64_t value, size_t size)
{
	for (; size; size--, value >>= 8)
		text_putc(out, (char)value);
}

void put_blob(struct text *out, const void *data, size_t size)
{
	put_varint(out, size);
	text_append(out, data, size);
}

void put_string(struct text *out, const char *string)
{
	put_blob(out, string, string ? strlen(string) : 0);
}
