/*
 * Reads traces made from the input. Random bytes would never pass a checksum, so the input is a
 * list of steps, most of which wrap some of it in an intact record.
 */
#include "tests/unit/trace_checks.h"
#include "utils/analysis/call_graph.h"
#include "utils/analysis/function_stats.h"
#include "utils/trace/catalog.h"
#include "utils/trace/chunk.h"

#define STREAMS 4
#define FUNCTIONS 4
/* Ids make room for all below them, and checking that many stand-ins is slow. */
#define MOST_ITEMS_CHECKED 2000

enum step {
	STEP_CHUNK,
	STEP_RECORD,
	STEP_BYTES,
	STEP_FLIP,
	STEP_CUT,
	STEPS,
};

struct forge {
	struct bytes input;
	struct text files[TRACE_FILES];
	struct trace_chunk last[STREAMS];
	struct chunk_packer packer;
};

static struct bytes take_piece(struct bytes *input)
{
	size_t wanted = bytes_u8(input);
	size_t size = MIN(wanted, input->left);

	return bytes_of(bytes_take(input, size), size);
}

static void add_prelude(struct forge *forge)
{
	struct text *meta = &forge->files[FILE_META];

	for (enum trace_file file = 0; file < TRACE_FILES; file++)
		put_file_header(&forge->files[file], file);
	put_fact(meta, &(struct trace_fact){"recording", "hook cost inside", "9.4 ns"});
	put_fact(meta, &(struct trace_fact){"recording", "hook cost outside", "30.0 ns"});
	put_module(meta, 0, &(struct trace_module){.path = "program"});
	for (uint32_t id = 0; id < FUNCTIONS; id++)
		put_function(meta, id, &(struct trace_function){.symbol = (char[]){'a' + id, 0}});
	put_thread(meta, 0, &(struct trace_thread){.tid = 1, .end_time = 100000});
}

/* One byte for each event, spread over the codes that matter. */
static void add_codes(struct text *codes, struct bytes events)
{
	static const uint16_t choices[] = {CODE_EXIT, CODE_EXIT, CODE_EXIT, 1,
					   2,         3,         9,         CODE_ESCAPE};

	while (events.left) {
		uint8_t byte = bytes_u8(&events);

		put_fixed(codes, choices[byte % 8] | (byte & 0x80 ? CODE_HAS_PAYLOAD : 0), 2);
	}
}

static struct chunk_header next_header(struct forge *forge, uint32_t event_count)
{
	struct bytes *input = &forge->input;
	uint32_t stream = bytes_u8(input) % STREAMS;
	struct trace_chunk *chunk = &forge->last[stream];

	chunk->earlier_events += chunk->event_count + bytes_u8(input) / 200;
	chunk->sequence++;
	chunk->event_count = event_count;
	chunk->flags = bytes_u8(input);
	chunk->clock_step = 1 + bytes_u8(input) % 10;
	chunk->start_time = chunk->end_time + bytes_u8(input);
	chunk->end_time = chunk->start_time + bytes_varint(input) * 1000;
	chunk->first_thread = bytes_u8(input) % 2;
	chunk->last_thread = bytes_u8(input) % 2;
	return (struct chunk_header){stream, stream / 2, FUNCTIONS, 2, *chunk};
}

static void add_chunk(struct forge *forge)
{
	struct text columns[COLUMNS] = {0};
	AUTO_TEXT struct text packed = {0};

	for (size_t id = 0; id < COLUMNS; id++) {
		if (id == COLUMN_CODES)
			continue;
		struct bytes piece = take_piece(&forge->input);

		text_append(&columns[id], piece.next, piece.left);
		if (id == COLUMN_DELTAS)
			add_codes(&columns[COLUMN_CODES], piece);
	}
	struct chunk_header header = next_header(forge, columns[COLUMN_DELTAS].length);

	put_chunk_columns(&packed, &forge->packer, columns);
	header.chunk.file_size = packed.length;
	put_chunk_header(&forge->files[FILE_EVENTS], &header);
	text_append(&forge->files[FILE_EVENTS], packed.data, packed.length);
	for (size_t id = 0; id < COLUMNS; id++)
		text_deinit(&columns[id]);
}

static void add_record(struct forge *forge, struct text *file)
{
	size_t start = record_begin(file, bytes_u8(&forge->input) % 12);
	struct bytes body = take_piece(&forge->input);

	text_append(file, body.next, body.left);
	record_end(file, start);
}

static void take_step(struct forge *forge)
{
	uint8_t choice = bytes_u8(&forge->input);
	struct text *file = &forge->files[choice / STEPS % TRACE_FILES];
	enum step step = choice % STEPS;

	if (step == STEP_CHUNK) {
		add_chunk(forge);
	} else if (step == STEP_RECORD) {
		add_record(forge, file);
	} else if (step == STEP_BYTES) {
		struct bytes piece = take_piece(&forge->input);

		text_append(file, piece.next, piece.left);
	} else if (file->length) {
		size_t place = file->length - 1 - bytes_varint(&forge->input) % file->length;

		if (step == STEP_CUT)
			file->length = place;
		else
			file->data[place] ^= 0x55;
	}
}

static bool check_compensated(void *context, const struct batch *batch)
{
	(void)context;
	for (const struct event *exit = batch->events; exit < batch->events + batch->count; exit++)
		if (exit->kind == EVENT_EXIT)
			assert_true(exit->self <= exit->duration && exit->duration <= exit->time);
	return true;
}

static void read_compensated(struct reader reader)
{
	/* The facts may be among what was damaged. */
	error_destroy(reader_compensate(&reader));
	assert_no_error(reader_by_stream(&reader, check_compensated, NULL));
}

static void sum_up(const struct reader *reader)
{
	AUTO_GRAPH struct call_graph graph;
	struct function_stats stats;

	call_graph_init(&graph, reader->trace);
	graph.with_ranges = true;
	assert_no_error(call_graph_read(&graph, reader));
	function_stats_init(&stats, reader->trace, STATS_DEVIATION | STATS_PERCENTILES);
	assert_no_error(function_stats_read(&stats, reader));
	function_stats_deinit(&stats);
}

static void read_trace(struct trace *trace, uint8_t choice)
{
	static const struct rule_text rules[] = {
		{RULE_RANGE, "300ns~3000ns", NULL}, {RULE_TID, "1", NULL},
		{RULE_TIME, "50ns", NULL},          {RULE_FILTER, "a", NULL},
		{RULE_TRIGGER, "b@finish", NULL},   {RULE_TRIGGER, "c@trace_off", NULL},
	};
	const struct rule_text *rule = &rules[choice % ARRAY_SIZE(rules)];
	struct filtered_reader filtered;
	string_vector sentences = {0};

	assert_reads_soundly(&(struct reader){.trace = trace});
	sum_up(&(struct reader){.trace = trace});
	filtered_reader_init(&filtered, trace, rule->option, rule->text);
	assert_reads_soundly(&filtered.reader);
	read_compensated(filtered.reader);
	filtered_reader_deinit(&filtered);
	trace_describe_losses(trace, &sentences);
	string_vector_deinit(&sentences);
}

static struct trace_builder *builder;

static void remove_directory(void)
{
	builder_destroy(builder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct forge forge = {.input = bytes_of(data, size)};
	uint8_t choice = bytes_u8(&forge.input);
	struct trace *trace = NULL;

	if (!builder) {
		builder = builder_create();
		builder_finish(builder);
		atexit(remove_directory);
	}
	add_prelude(&forge);
	while (forge.input.left)
		take_step(&forge);
	chunk_packer_deinit(&forge.packer);
	for (enum trace_file file = 0; file < TRACE_FILES; file++) {
		store_file(builder->directory, trace_file_name(file), forge.files[file].data,
			   forge.files[file].length);
		text_deinit(&forge.files[file]);
	}
	error_destroy(trace_open(builder->directory, DEMANGLE_NO, &trace));
	if (trace && trace->functions.count + trace->threads.count + trace->streams.count <
			     MOST_ITEMS_CHECKED)
		read_trace(trace, choice);
	trace_close(trace);
	return 0;
}
