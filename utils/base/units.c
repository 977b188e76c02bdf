#include "utils/base/units.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <strings.h>

#define NS_PER_MINUTE (60 * NS_PER_S)
#define NS_PER_HOUR (60 * NS_PER_MINUTE)
#define MAX_DIGITS 20

#define TEN(p) p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9"
#define HUNDRED(p)                                                                          \
	TEN(p "0"), TEN(p "1"), TEN(p "2"), TEN(p "3"), TEN(p "4"), TEN(p "5"), TEN(p "6"), \
		TEN(p "7"), TEN(p "8"), TEN(p "9")

const char three_digits[1000][4] = {HUNDRED("0"), HUNDRED("1"), HUNDRED("2"), HUNDRED("3"),
				    HUNDRED("4"), HUNDRED("5"), HUNDRED("6"), HUNDRED("7"),
				    HUNDRED("8"), HUNDRED("9")};

struct unit {
	const char *spellings; /* separated by spaces */
	uint64_t scale;
};

struct quantity {
	const char *noun;
	const char *advice;
	uint64_t bare_scale;
	struct unit units[7]; /* ended by an empty one */
};

static const struct quantity durations = {
	.noun = "time",
	.advice = "write a number and ns, us, ms, s, m or h, as in 1.5ms",
	.bare_scale = 1,
	.units = {{"ns nsec nsecs", 1},
		  {"us usec usecs \u00b5s \u03bcs \u00b5sec \u03bcsec", NS_PER_US},
		  {"ms msec msecs", NS_PER_MS},
		  {"s sec secs second seconds", NS_PER_S},
		  {"m min mins minute minutes", NS_PER_MINUTE},
		  {"h hr hour hours", NS_PER_HOUR}},
};

static const struct quantity timestamps = {
	.noun = "timestamp",
	.advice = "write seconds, as in 8312.004512",
	.bare_scale = NS_PER_S,
};

static const struct quantity sizes = {
	.noun = "size",
	.advice = "write a number of bytes, or add K, M or G, as in 64M",
	.bare_scale = 1,
	.units = {{"b byte bytes", 1},
		  {"k kb kib", UINT64_C(1) << 10},
		  {"m mb mib", UINT64_C(1) << 20},
		  {"g gb gib", UINT64_C(1) << 30},
		  {"t tb tib", UINT64_C(1) << 40}},
};

/* Text that is pasted from a document may have a no-break space before its unit. */
static const char *skip_spaces(const char *text)
{
	for (;;) {
		if (isspace((unsigned char)*text))
			text++;
		else if (!strncmp(text, "\u00a0", 2))
			text += 2;
		else if (!strncmp(text, "\u202f", 3))
			text += 3;
		else
			return text;
	}
}

static bool is_spelled(const struct unit *unit, const char *text)
{
	for (const char *word = unit->spellings; *word; word += strspn(word, " ")) {
		size_t length = strcspn(word, " ");

		if (!strncasecmp(text, word, length) && !*skip_spaces(text + length))
			return true;
		word += length;
	}
	return false;
}

/* 0 if the text is no unit of this quantity. */
static uint64_t scale_of(const struct quantity *quantity, const char *text)
{
	if (!*text)
		return quantity->bare_scale;
	for (const struct unit *unit = quantity->units; unit->spellings; unit++) {
		if (is_spelled(unit, text))
			return unit->scale;
	}
	return 0;
}

/* Works in integers, because a double cannot hold a timestamp to the nanosecond. */
static struct error *parse_quantity(const struct quantity *quantity, const char *text,
				    uint64_t *value)
{
	const char *whole = skip_spaces(text);
	size_t whole_digits = strspn(whole, "0123456789");
	const char *fraction = whole + whole_digits + (whole[whole_digits] == '.');
	size_t fraction_digits = strspn(fraction, "0123456789");
	uint64_t scale = scale_of(quantity, skip_spaces(fraction + fraction_digits));
	unsigned __int128 total = 0;
	uint64_t part = 0;

	if (!scale || (!whole_digits && !fraction_digits))
		return error_create(ERROR_USAGE, "'%s' is not a %s; %s", text, quantity->noun,
				    quantity->advice);
	for (size_t i = 0; i < whole_digits && total <= UINT64_MAX; i++)
		total = total * 10 + (whole[i] - '0');
	for (size_t i = fraction_digits; i > 0; i--)
		part = (part + (fraction[i - 1] - '0') * scale) / 10;
	total = total * scale + part;
	if (total > INT64_MAX)
		return error_create(ERROR_USAGE, "'%s' is too large for a %s", text,
				    quantity->noun);
	*value = (uint64_t)total;
	return NULL;
}

struct error *parse_duration(const char *text, uint64_t *ns)
{
	return parse_quantity(&durations, text, ns);
}

struct error *parse_timestamp(const char *text, uint64_t *ns)
{
	return parse_quantity(&timestamps, text, ns);
}

struct error *parse_size(const char *text, uint64_t *bytes)
{
	return parse_quantity(&sizes, text, bytes);
}

struct error *parse_integer(const char *text, int64_t min, int64_t max, int64_t *value)
{
	char *end;

	errno = 0;
	int64_t number = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);

	if (end == text || *skip_spaces(end))
		return error_create(ERROR_USAGE, "'%s' is not a whole number", text);
	if (errno || number < min || number > max)
		return error_create(ERROR_USAGE,
				    "%s is out of range; give a number from %" PRId64
				    " to %" PRId64,
				    text, min, max);
	*value = number;
	return NULL;
}

/* Writes backwards, so that the last digit lies before `end`. */
static void write_digits(char *end, uint64_t value)
{
	do {
		*--end = (char)('0' + value % 10);
		value /= 10;
	} while (value);
}

void text_duration(struct text *out, uint64_t ns)
{
	char *columns = text_reserve(out, DURATION_WIDTH);

	if (LIKELY(ns < NS_PER_MS))
		write_duration(columns, ns, "us");
	else if (ns < NS_PER_S)
		write_duration(columns, ns / NS_PER_US, "ms");
	else if (ns < NS_PER_MINUTE)
		write_duration(columns, ns / NS_PER_MS, " s");
	else if (ns < NS_PER_HOUR)
		write_duration(columns, ns / (NS_PER_MINUTE / 1000), " m");
	else if (ns < 1000 * NS_PER_HOUR)
		write_duration(columns, ns / (NS_PER_HOUR / 1000), " h");
	else
		write_duration(columns, MIN(ns / (24 * NS_PER_HOUR / 1000), 999999), " d");
	out->length += DURATION_WIDTH;
}

void text_duration_short(struct text *out, uint64_t ns)
{
	size_t start = out->length;
	char previous = ' ';

	text_duration(out, ns);
	out->length = start;
	for (size_t i = start; i < start + DURATION_WIDTH; i++) {
		char column = out->data[i];

		if (column != ' ' || previous != ' ')
			out->data[out->length++] = column;
		previous = column;
	}
}

void text_decimal(struct text *out, uint64_t value, unsigned int width)
{
	unsigned int digits = 1;

	for (uint64_t limit = 10; digits < MAX_DIGITS && value >= limit; limit *= 10)
		digits++;
	width = MAX(width, digits);
	text_repeat(out, ' ', width);
	write_digits(out->data + out->length, value);
}
