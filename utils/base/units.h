/* Times and sizes, as people type them and as ftr prints them. */
#pragma once

#include <stdint.h>

#include "utils/base/error.h"
#include "utils/base/text.h"

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

/* `15us`, `1.5ms`, `15 µs`; a bare number is ns. */
MUST_CHECK struct error *parse_duration(const char *text, uint64_t *ns);
/* Seconds with no unit, exact to the nanosecond. */
MUST_CHECK struct error *parse_timestamp(const char *text, uint64_t *ns);
/* `64M`, `64MiB`, `1.5 GB`: all in powers of 1024. A bare number is bytes. */
MUST_CHECK struct error *parse_size(const char *text, uint64_t *bytes);
MUST_CHECK struct error *parse_integer(const char *text, int64_t min, int64_t max, int64_t *value);

#define DURATION_WIDTH 10

/* "000" to "999". */
extern const char three_digits[1000][4];

/* Fills DURATION_WIDTH columns. The unit has two letters, and the number is under a million. */
static inline void write_duration(char *columns, uint32_t thousandths, const char *unit)
{
	uint32_t whole = thousandths / 1000;

	memcpy(columns, three_digits[whole], 4);
	memcpy(columns + 4, three_digits[thousandths % 1000], 4);
	if (whole < 100)
		columns[0] = ' ';
	if (whole < 10)
		columns[1] = ' ';
	columns[3] = '.';
	columns[7] = ' ';
	columns[8] = unit[0];
	columns[9] = unit[1];
}

/* Appends exactly DURATION_WIDTH columns: ` 16.988 us`, `  1.000  s`. */
void text_duration(struct text *out, uint64_t ns);
/* The same without padding, for use in a sentence: `16.988 us`, `1.000 s`. */
void text_duration_short(struct text *out, uint64_t ns);
/* Appends the number right-aligned in `width` columns, or more if it needs them. */
void text_decimal(struct text *out, uint64_t value, unsigned int width);
