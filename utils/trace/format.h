/* The numbers of the on-disk format (doc/format.md). None of them may ever change its meaning. */
#pragma once

#include <stdint.h>

#define FORMAT_MAJOR 1
#define FORMAT_MINOR 0

enum trace_file {
	FILE_STATUS,
	FILE_META,
	FILE_EVENTS,
	TRACE_FILES,
};

/* Files whose names start with this belong to the trace too. */
#define SIDE_FILE_PREFIX "side-"

#define FILE_HEADER_SIZE 16
#define STATUS_FILE_SIZE 512

enum record_kind {
	RECORD_STATUS = 1,
	RECORD_FACT = 2,
	RECORD_MODULE = 3,
	RECORD_FUNCTION = 4,
	RECORD_THREAD = 5,
	RECORD_STREAM = 6,
	RECORD_CHUNK = 7,
	RECORD_COLUMNS = 8,
	RECORD_NOTE = 9,
	RECORD_EDGE = 10,
};

#define RECORD_HEADER_SIZE 13
#define RECORD_MAX_BODY ((size_t)32 << 20)

#define STATUS_FINISHED 1
#define FUNCTION_LIBRARY_CALL 1
#define FUNCTION_OUTSIDE 2
#define FUNCTION_ORIGIN_SHIFT 2
#define FUNCTION_ORIGIN_MASK 7
#define STREAM_CLOSED 1

enum chunk_flag {
	CHUNK_CHECKPOINT = 1 << 0, /* it lists all the calls that are open at its start */
	CHUNK_STARTS_SUSPENDED = 1 << 1,
	CHUNK_ENDS_SUSPENDED = 1 << 2,
	CHUNK_ENDS_IN_CALL = 1 << 3,
};

#define CHUNK_MAX_EVENTS 65536
#define MAX_CLOCK_STEP 1000000000
#define MAX_TIME (UINT64_MAX >> 1)

enum column {
	COLUMN_STACK,
	COLUMN_CODES,
	COLUMN_DELTAS,
	COLUMN_LONG_DELTAS,
	COLUMN_ESCAPES,
	COLUMN_PAYLOADS,
	COLUMNS,
};

#define COLUMN_MAX_SIZE ((size_t)16 << 20)

enum column_encoding {
	ENCODING_PLAIN,
	ENCODING_ZSTD,
};

/* The codes between CODE_EXIT and CODE_ESCAPE are entries: the function's id plus one. */
#define CODE_EXIT 0
#define CODE_ESCAPE 0x7fff
#define CODE_HAS_PAYLOAD 0x8000

#define DELTA_ESCAPE 255

/* Kinds, flags and mark types are stored with their values in event.h. */
#define ENTRY_FLAGS (EVENT_INHERITED | EVENT_EARLIER)
#define EXIT_FLAGS \
	(EVENT_UNWOUND | EVENT_UNFINISHED | EVENT_ESTIMATED | EVENT_LATER | EVENT_WEIGHTED)

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "codes and weights are used as stored");
