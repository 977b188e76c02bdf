#include "utils/kernel/tracefs/decoder.h"

#include <string.h>

#include "arch/x86_64/syscalls.h"
#include "libmcount/own_syscall.h"
#include "utils/base/strings.h"
#include "utils/kernel/tracefs/symbols.h"
#include "utils/kernel/tracefs/syscall_names.h"

#define SYSCALL_ARGUMENTS 6
/* libtraceevent lists the fields after this, when it cannot follow the kernel's way of printing. */
#define APOLOGY "[FAILED TO PARSE] "

/* A kind of record, and the fields that are read from it. */
struct format {
	int id; /* 0 if it is not expected */
	struct tep_format_field *subject;
	struct tep_format_field *detail;
};

struct record_decoder {
	struct tep_handle *tep;
	struct kernel_names *names;
	struct format syscall;
	struct format syscall_end;
	struct format call;
	struct format call_end;
	bool shows_syscalls;
	bool has_symbols;
	/* Each to the number of a name. */
	struct map syscalls;
	struct map functions[2]; /* by address; the second for outermost calls */
	struct map tracepoints;  /* by the id of their records */
	struct trace_seq text;
};

struct record_decoder *record_decoder_create(struct kernel_names *names)
{
	struct record_decoder *decoder = xcalloc(1, sizeof(*decoder));

	decoder->tep = tep_alloc();
	if (!decoder->tep)
		abort();
	decoder->names = names;
	tep_set_long_size(decoder->tep, sizeof(long));
	trace_seq_init(&decoder->text);
	return decoder;
}

void record_decoder_destroy(struct record_decoder *decoder)
{
	if (!decoder)
		return;
	tep_free(decoder->tep);
	trace_seq_destroy(&decoder->text);
	map_deinit(&decoder->syscalls);
	map_deinit(&decoder->functions[0]);
	map_deinit(&decoder->functions[1]);
	map_deinit(&decoder->tracepoints);
	free(decoder);
}

/* NULL if the kernel has no such event. */
static struct tep_event *load_event(struct record_decoder *decoder, const char *system,
				    const char *name)
{
	struct tep_event *event = tep_find_event_by_name(decoder->tep, system, name);
	int size = 0;
	AUTO_FREE char *text =
		event ? NULL : tracefs_event_file_read(NULL, system, name, "format", &size);

	/* Its fields are known even if its way of printing is not understood. */
	if (text)
		tep_parse_event(decoder->tep, text, size, system);
	return tep_find_event_by_name(decoder->tep, system, name);
}

static bool load_format(struct format *format, struct tep_event *event, const char *subject,
			const char *detail)
{
	if (event)
		*format = (struct format){event->id, tep_find_field(event, subject),
					  tep_find_field(event, detail)};
	return format->subject && format->detail;
}

static void need_symbols(struct record_decoder *decoder)
{
	if (!decoder->has_symbols)
		load_kernel_symbols(decoder->tep);
	decoder->has_symbols = true;
}

struct error *record_decoder_expect_syscalls(struct record_decoder *decoder, bool are_shown)
{
	struct tep_event *start = load_event(decoder, "raw_syscalls", "sys_enter");
	struct tep_event *end = load_event(decoder, "raw_syscalls", "sys_exit");

	decoder->shows_syscalls = are_shown;
	if (load_format(&decoder->syscall, start, "id", "args") &&
	    load_format(&decoder->syscall_end, end, "id", "ret"))
		return NULL;
	return error_create(ERROR_UNSUPPORTED, "this kernel has no tracepoints for system calls; "
					       "use one built with CONFIG_FTRACE_SYSCALLS");
}

struct error *record_decoder_expect_graph(struct record_decoder *decoder)
{
	struct tep_event *start = load_event(decoder, "ftrace", "funcgraph_entry");
	struct tep_event *end = load_event(decoder, "ftrace", "funcgraph_exit");

	need_symbols(decoder);
	if (load_format(&decoder->call, start, "func", "depth") &&
	    load_format(&decoder->call_end, end, "func", "depth"))
		return NULL;
	return error_create(ERROR_UNSUPPORTED, "this kernel's function_graph records have a form "
					       "that ftr does not know; use a newer ftr");
}

struct error *record_decoder_expect_tracepoint(struct record_decoder *decoder, const char *name)
{
	AUTO_FREE char *system = xstrndup(name, strcspn(name, ":"));
	struct tep_event *event = load_event(decoder, system, name + strlen(system) + 1);

	if (!event)
		return error_create(ERROR_UNSUPPORTED,
				    "cannot read the format of the tracepoint %s; leave it out",
				    name);
	if (!decoder->tracepoints.count)
		load_kernel_strings(decoder->tep);
	if (strcasestr(event->print_fmt.format ?: "", "%ps"))
		need_symbols(decoder);
	map_set(&decoder->tracepoints, event->id,
		kernel_names_add(decoder->names, xstrdup(name), ORIGIN_TRACEPOINT));
	return NULL;
}

static uint64_t read_field(struct tep_format_field *field, const struct tep_record *record)
{
	unsigned long long value = 0;

	tep_read_number_field(field, record->data, &value);
	return value;
}

static uint32_t add_name(struct record_decoder *decoder, struct map *known, uint64_t key,
			 char *text)
{
	uint32_t name = kernel_names_add(decoder->names, text, ORIGIN_KERNEL);

	map_set(known, key, name);
	return name;
}

static uint32_t name_of_syscall(struct record_decoder *decoder, uint64_t number)
{
	const uint64_t *known = map_find(&decoder->syscalls, number);

	if (known)
		return *known;

	const char *name = number < syscall_name_count ? syscall_names[number] : NULL;

	return add_name(decoder, &decoder->syscalls, number,
			name ? xasprintf("sys_%s", name) : xasprintf("sys_%ld", (long)number));
}

const char *kernel_function_name(const char *symbol, bool is_outermost)
{
	static const char *const prefixes[] = {SYSCALL_PREFIXES};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		size_t length = strlen(prefixes[i]);

		if (starts_with(symbol, prefixes[i]) && starts_with(symbol + length, "sys_") &&
		    (is_outermost || strcmp(prefixes[i], SYSCALL_BODY_PREFIX) != 0))
			return symbol + length;
	}
	return symbol;
}

static uint32_t name_of_function(struct record_decoder *decoder, uint64_t address,
				 bool is_outermost)
{
	struct map *functions = &decoder->functions[is_outermost];
	const uint64_t *known = map_find(functions, address);

	if (known)
		return *known;

	const char *symbol = tep_find_function(decoder->tep, address);

	return add_name(decoder, functions, address,
			symbol ? xstrdup(kernel_function_name(symbol, is_outermost))
			       : xasprintf("kernel+0x%llx", (unsigned long long)address));
}

static bool is_own_syscall(const struct record_decoder *decoder, const struct tep_record *record,
			   uint64_t number)
{
	uint64_t arguments[SYSCALL_ARGUMENTS];

	memcpy(arguments, (char *)record->data + decoder->syscall.detail->offset,
	       sizeof(arguments));
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++) {
		if (arguments[i] >> 32 == OWN_SYSCALL_MARK(number) >> 32)
			return true;
	}
	return false;
}

/* False if the record makes no event. */
static bool decode_call(struct record_decoder *decoder, const struct tep_record *record, int id,
			struct kernel_event *event)
{
	if (id == decoder->syscall.id) {
		uint64_t number = read_field(decoder->syscall.subject, record);
		bool is_own = is_own_syscall(decoder, record, number);

		event->kind = is_own ? KERNEL_OWN_SYSCALL : KERNEL_SYSCALL;
		event->name = name_of_syscall(decoder, number);
		return is_own || decoder->shows_syscalls;
	}
	if (id == decoder->call.id) {
		event->kind = KERNEL_CALL;
		event->depth = (int16_t)read_field(decoder->call.detail, record);
		event->name = name_of_function(decoder, read_field(decoder->call.subject, record),
					       !event->depth);
		return true;
	}
	if (id == decoder->call_end.id) {
		event->kind = KERNEL_RETURN;
		event->depth = (int16_t)read_field(decoder->call_end.detail, record);
		return true;
	}
	event->kind = KERNEL_SYSCALL_END;
	return id == decoder->syscall_end.id;
}

static char *describe_fields(struct record_decoder *decoder, struct tep_record *record)
{
	trace_seq_reset(&decoder->text);
	tep_print_event(decoder->tep, &decoder->text, record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&decoder->text);

	const char *apology = strstr(decoder->text.buffer, APOLOGY);

	return xstrdup(apology ? apology + strlen(APOLOGY) : decoder->text.buffer);
}

void record_decoder_take(struct record_decoder *decoder, struct tep_record *record,
			 struct lanes *lanes)
{
	int id = tep_data_type(decoder->tep, record);
	struct lane *lane = lanes_find(lanes, tep_data_pid(decoder->tep, record));
	const uint64_t *tracepoint = map_find(&decoder->tracepoints, id);
	struct kernel_event call = {.time = record->ts};

	if (record->missed_events)
		lane_add(lane, &(struct kernel_event){.time = record->ts, .kind = KERNEL_GAP});
	if (id && decode_call(decoder, record, id, &call))
		lane_add(lane, &call);
	if (tracepoint)
		lane_add(lane, &(struct kernel_event){.time = record->ts,
						      .kind = KERNEL_TRACEPOINT,
						      .name = *tracepoint,
						      .text = describe_fields(decoder, record)});
}
