#include "libmcount/capture_format.h"

#include "arch/x86_64/argument_order.h"
#include "arch/x86_64/runtime/float_registers.h"
#include "libmcount/payload.h"
#include "utils/base/macros.h"

#define MAX_ARGUMENTS 32
#define MAX_FORMAT_SIZE 16384
/* Precisions are below this; from here on they name the argument that holds one. */
#define PRECISION_IN_ARGUMENT 0x8000
#define NO_PRECISION (PRECISION_IN_ARGUMENT - 1)

struct argument {
	uint8_t kind; /* enum variadic_kind, or 0 if the format has not named it */
	uint8_t size;
	uint16_t precision;
};

/* With `%2$d` the types come in any order, so the whole format is read before any value. */
struct format {
	struct capture *capture;
	uintptr_t next;
	uintptr_t end;
	uint8_t letter; /* the one being looked at; 0 at the end */
	bool is_incomplete;
	uint8_t in_order; /* how many arguments were taken without a position */
	uint8_t count;
	struct argument arguments[MAX_ARGUMENTS];
};

static void give_up(struct format *format)
{
	format->is_incomplete = true;
	format->letter = 0;
}

static void advance(struct format *format)
{
	const uint8_t *bytes;

	if (!format->letter)
		return;
	if (capture_view(format->capture, format->next, format->end - format->next, &bytes) &&
	    ++format->next != format->end)
		format->letter = *bytes;
	else
		give_up(format);
}

static bool accept(struct format *format, uint8_t letter)
{
	if (format->letter != letter)
		return false;
	advance(format);
	return true;
}

static bool accept_any(struct format *format, const char *letters)
{
	for (; *letters; letters++) {
		if (accept(format, *letters))
			return true;
	}
	return false;
}

static unsigned int read_number(struct format *format)
{
	unsigned int number = 0;

	for (; format->letter >= '0' && format->letter <= '9'; advance(format)) {
		number = number * 10 + format->letter - '0';
		if (number > NO_PRECISION)
			number = NO_PRECISION;
	}
	return number;
}

/* The N of `N$`, or 0. Other digits are a width, which does not matter here. */
static unsigned int read_position(struct format *format)
{
	unsigned int number = read_number(format);

	return accept(format, '$') ? number : 0;
}

/* Returns the argument's index. */
static unsigned int declare(struct format *format, unsigned int position, struct argument argument)
{
	if (!position)
		position = ++format->in_order;
	if (position > MAX_ARGUMENTS) {
		give_up(format);
		return 0;
	}
	for (; format->count < position; format->count++)
		format->arguments[format->count].kind = 0;
	format->arguments[position - 1] = argument;
	return position - 1;
}

static unsigned int declare_star(struct format *format)
{
	return declare(format, read_position(format),
		       (struct argument){.kind = VARIADIC_SIGNED, .size = sizeof(int)});
}

static unsigned int read_precision(struct format *format)
{
	if (!accept(format, '.'))
		return NO_PRECISION;
	if (accept(format, '*'))
		return PRECISION_IN_ARGUMENT + declare_star(format);
	return read_number(format);
}

/* The size of the integer that the length modifier names. `ll` and `L` also mean long double. */
static unsigned int read_size(struct format *format, bool *is_longest)
{
	if (accept(format, 'h'))
		return accept(format, 'h') ? sizeof(char) : sizeof(short);
	bool is_long = accept_any(format, "ljzZt");
	*is_longest = accept_any(format, "lLq");
	return is_long || *is_longest ? sizeof(long) : sizeof(int);
}

static struct argument read_type(struct format *format)
{
	bool is_longest = false;
	uint8_t size = read_size(format, &is_longest);
	bool is_wide = size == sizeof(long);

	if (accept_any(format, "di"))
		return (struct argument){.kind = VARIADIC_SIGNED, .size = size};
	if (accept(format, 'u'))
		return (struct argument){.kind = VARIADIC_UNSIGNED, .size = size};
	if (accept_any(format, "xXbB"))
		return (struct argument){.kind = VARIADIC_HEX, .size = size};
	if (accept(format, 'o'))
		return (struct argument){.kind = VARIADIC_OCTAL, .size = size};
	if (!is_wide && accept(format, 's'))
		return (struct argument){.kind = VARIADIC_STRING, .size = sizeof(char *)};
	if (!is_wide && accept(format, 'c'))
		return (struct argument){.kind = VARIADIC_CHAR, .size = sizeof(char)};
	if (accept_any(format, "cC"))
		return (struct argument){.kind = VARIADIC_CHAR, .size = sizeof(int)};
	if (accept_any(format, "pnsS"))
		return (struct argument){.kind = VARIADIC_POINTER, .size = sizeof(void *)};
	if (!accept_any(format, "fFeEgGaA"))
		return (struct argument){0};
	if (is_longest)
		return (struct argument){.kind = VARIADIC_LONG_DOUBLE, .size = sizeof(long double)};
	return (struct argument){.kind = VARIADIC_DOUBLE, .size = sizeof(double)};
}

static void read_conversion(struct format *format)
{
	unsigned int position = read_position(format);

	while (accept_any(format, "-+ #0'I"))
		continue;
	if (accept(format, '*'))
		declare_star(format);
	read_number(format);
	unsigned int precision = read_precision(format);
	if (accept_any(format, "%m"))
		return;
	struct argument argument = read_type(format);
	argument.precision = precision;
	if (argument.kind)
		declare(format, position, argument);
	else
		give_up(format);
}

static void skip_set_of_letters(struct format *format)
{
	accept(format, '^');
	advance(format);
	while (format->letter && format->letter != ']')
		advance(format);
}

/* Each takes a pointer, unless `*` says that nothing is stored. */
static void read_scan_conversion(struct format *format)
{
	unsigned int position = read_position(format);
	bool is_stored = !accept(format, '*');

	while (accept_any(format, "0123456789'mhlqLjzt"))
		continue;
	if (accept(format, '%'))
		return;
	if (accept(format, '['))
		skip_set_of_letters(format);
	if (is_stored && format->letter)
		declare(format, position,
			(struct argument){.kind = VARIADIC_POINTER, .size = sizeof(void *)});
}

static void read_format(struct format *format, bool is_scanned)
{
	advance(format);
	while (format->letter) {
		if (!accept(format, '%'))
			advance(format);
		else if (is_scanned)
			read_scan_conversion(format);
		else
			read_conversion(format);
	}
}

static void take_value(struct capture *capture, struct argument_order *order,
		       struct argument argument, uint64_t value[2])
{
	bool is_double = argument.kind == VARIADIC_DOUBLE;
	bool is_integer = !is_double && argument.kind != VARIADIC_LONG_DOUBLE;

	if (is_integer && order->integers < INTEGER_ARGUMENT_REGISTERS) {
		value[0] =
			capture->registers->general[integer_argument_register(order->integers++)];
	} else if (is_double && order->vectors < VECTOR_ARGUMENT_REGISTERS) {
		value[0] = vector_register_half(order->vectors++, 0);
	} else {
		uintptr_t address = capture->slot +
				    argument_order_take_stack(order, argument.size, argument.size);

		value[0] = capture_fetch(capture, address, sizeof(uint64_t));
		if (argument.size > sizeof(uint64_t))
			value[1] = capture_fetch(capture, address + 8, sizeof(uint64_t));
	}
}

/* The most bytes that the call may read from a string. A negative precision is none. */
static uint64_t string_bound(const struct format *format, unsigned int fixed_count,
			     unsigned int precision)
{
	struct argument_order order = {.integers = fixed_count};
	uint64_t value[2] = {0};

	if (precision < PRECISION_IN_ARGUMENT)
		return precision == NO_PRECISION ? UINT64_MAX : precision;
	for (unsigned int i = 0; i <= precision - PRECISION_IN_ARGUMENT; i++) {
		if (!format->arguments[i].kind)
			return 0;
		take_value(format->capture, &order, format->arguments[i], value);
	}
	return (int64_t)(int32_t)value[0];
}

static void put_variadic_note(struct payload *payload, uint8_t kind, const void *value, size_t size)
{
	struct __attribute__((packed)) {
		struct note_header header;
		uint8_t kind;
	} start = {{NOTE_VARIADIC, sizeof(kind) + size}, kind};

	payload_put(payload, &start, sizeof(start));
	payload_put(payload, value, size);
}

static void put_string(struct capture *capture, const uint64_t value[2], size_t string_size)
{
	put_variadic_note(capture->payload, VARIADIC_STRING, value, 2 * sizeof(*value));
	capture_memory(capture, value[0], MIN(value[1], string_size), true);
}

void capture_format_arguments(struct capture *capture, uintptr_t address, struct capture_step step)
{
	struct argument_order order = {.integers = step.number};
	uint64_t value[2] = {0};
	struct format format; /* an initialiser could become a call of memset */
	unsigned int done = 0;

	format.capture = capture;
	format.next = address;
	format.end = address + MAX_FORMAT_SIZE;
	format.letter = ' ';
	format.is_incomplete = false;
	format.in_order = 0;
	format.count = 0;
	read_format(&format, step.operation == CAPTURE_SCAN_FORMAT);

	for (; done < format.count && format.arguments[done].kind; done++) {
		struct argument argument = format.arguments[done];

		take_value(capture, &order, argument, value);
		if (argument.kind == VARIADIC_STRING) {
			value[1] = string_bound(&format, step.number, argument.precision);
			put_string(capture, value, step.size);
		} else {
			put_variadic_note(capture->payload, argument.kind, value, argument.size);
		}
	}
	if (format.is_incomplete || done < format.count)
		put_variadic_note(capture->payload, VARIADIC_MORE, value, 0);
}
