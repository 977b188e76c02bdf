/* Traces that are cut, damaged, short of disk, or written by a newer ftr. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <zlib.h>

#include "tests/unit/trace_checks.h"
#include "utils/trace/chunk.h"

#define THREE_CHUNKS "100:main 110:a | 120:} 130:b 140:c 150:} | 160:} 170:}"

static struct trace_chunk chunk_of(struct trace_builder *builder, size_t index)
{
	return chunk_list_at(&builder_open(builder)->streams.items[0].chunks, index);
}

static void flip_byte(const struct trace_builder *builder, const char *file, size_t offset)
{
	AUTO_TEXT struct text bytes = load_file(builder->directory, file);

	bytes.data[offset] ^= 0x55;
	store_file(builder->directory, file, bytes.data, bytes.length);
}

static void assert_reads_as(struct trace_builder *builder, const char *expected)
{
	const struct reader reader = {.trace = builder_open(builder)};

	assert_script(&reader, expected);
	assert_reads_soundly(&reader);
}

static void damaged_columns_become_a_gap(void **state)
{
	struct trace_builder *builder = *state;

	builder_script(builder, THREE_CHUNKS);
	struct trace_chunk chunk = chunk_of(builder, 1);
	AUTO_FREE char *place = xasprintf("bytes %lu-%lu of `events`", chunk.file_offset,
					  chunk.file_offset + chunk.file_size - 1);

	flip_byte(builder, "events", chunk.file_offset + 20);
	assert_reads_as(builder, "100:main 110:a 110:#1,4 110:}/e 130:b/b 160:}/b 170:}");
	assert_loss_says(builder->trace, place);
	assert_loss_says(builder->trace, "4 events are missing");
}

static void damaged_chunk_header_becomes_a_gap(void **state)
{
	struct trace_builder *builder = *state;

	builder_script(builder, THREE_CHUNKS);
	flip_byte(builder, "events", chunk_of(builder, 1).file_offset - 1);
	assert_reads_as(builder, "100:main 110:a 110:#1,4 110:}/e 130:b/b 160:}/b 170:}");
	assert_loss_says(builder->trace, "4 events are missing");
}

static void lost_first_chunk_leaves_its_open_calls(void **state)
{
	builder_script(*state, THREE_CHUNKS);
	flip_byte(*state, "events", chunk_of(*state, 0).file_offset + 20);
	assert_reads_as(*state,
			"100:#1,2 100:main/b 110:a/b 120:}/b 130:b 140:c 150:} 160:} 170:}/b");
}

static void cut_trace_names_what_is_gone(void **state)
{
	struct trace_builder *builder = *state;

	builder_script(builder, THREE_CHUNKS);
	struct trace_chunk chunk = chunk_of(builder, 1);
	AUTO_TEXT struct text events = load_file(builder->directory, "events");

	store_file(builder->directory, "events", events.data, chunk.file_offset + chunk.file_size);
	assert_reads_as(builder, "100:main 110:a 120:} 130:b 140:c 150:} 150:#1,2 150:}/f 150:}/f");
	assert_loss_says(builder->trace, "2 events are missing");
}

static void lost_names_get_stand_ins(void **state)
{
	struct trace_builder *builder = *state;

	builder_script(builder, "100:main 110:}");
	builder_finish(builder);
	store_file(builder->directory, "meta", "", 0);
	assert_reads_as(builder, "100:<unknown-0> 110:}");
	assert_loss_says(builder->trace, "of `meta`");
}

/* Two streams. One is too deep for checkpoints, and the other has compressed columns. */
static void build_mixed(struct trace_builder *builder)
{
	for (uint64_t i = 0; i < 70; i++)
		builder_enter(builder, i * 10, "down");
	builder_script(builder, "| 1000:a | 1010:} 1020:} | 1030:b | 1040:} 1050:}");
	builder_fiber(builder, 0);
	for (uint64_t i = 0; i < 50; i++)
		builder_call(builder, i * 20, i * 20 + 10, "leaf");
	builder_script(builder, "2000:c 2010:- | 2020:+0 2030:- | 2040:+0 2050:}");
}

static uint64_t count_losses(const struct trace *trace)
{
	string_vector sentences = {0};

	trace_describe_losses(trace, &sentences);
	size_t count = sentences.count;
	string_vector_deinit(&sentences);
	return count;
}

static void any_damaged_byte_is_noticed_and_costs_one_chunk(void **state)
{
	struct trace_builder *builder = *state;

	build_mixed(builder);
	assert_int_equal(count_losses(builder_open(builder)), 0);
	for (enum trace_file file = FILE_META; file < TRACE_FILES; file++) {
		AUTO_TEXT struct text intact = load_file(builder->directory, trace_file_name(file));

		for (size_t offset = 0; offset < intact.length; offset++) {
			flip_byte(builder, trace_file_name(file), offset);
			assert_reads_soundly(&(struct reader){.trace = builder_open(builder)});
			assert_true(count_losses(builder->trace));
			assert_in_range(builder->trace->status.losses[LOSS_MISSING_EVENTS], 0,
					file == FILE_META ? 0 : 102);
			flip_byte(builder, trace_file_name(file), offset);
		}
	}
}

static void any_cut_is_noticed_and_keeps_what_came_before(void **state)
{
	struct trace_builder *builder = *state;

	build_mixed(builder);
	builder_finish(builder);
	for (enum trace_file file = FILE_META; file < TRACE_FILES; file++) {
		AUTO_TEXT struct text intact = load_file(builder->directory, trace_file_name(file));
		uint64_t calls = 0;

		for (size_t size = 0; size <= intact.length; size++) {
			store_file(builder->directory, trace_file_name(file), intact.data, size);
			uint64_t now = assert_reads_soundly(
				&(struct reader){.trace = builder_open(builder)});

			assert_int_equal(count_losses(builder->trace) == 0, size == intact.length);
			assert_true(now >= calls);
			calls = now;
		}
		assert_int_equal(calls, 123);
	}
}

static void false_headers_do_not_hide_later_records(void **state)
{
	struct trace_builder *builder = *state;
	AUTO_TEXT struct text forged = {0};

	builder_script(builder, "100:main 110:}");
	builder_finish(builder);
	AUTO_TEXT struct text events = load_file(builder->directory, "events");

	text_append(&forged, events.data, FILE_HEADER_SIZE);
	while (forged.length < 4 << 20) {
		text_append(&forged, events.data + FILE_HEADER_SIZE, 8);
		put_fixed(&forged, 2 << 20, 5);
	}
	text_append(&forged, events.data + FILE_HEADER_SIZE, events.length - FILE_HEADER_SIZE);
	store_file(builder->directory, "events", forged.data, forged.length);
	assert_reads_as(builder, "100:main 110:}");
}

static void killed_recorder_leaves_its_flushed_chunks(void **state)
{
	struct trace_builder *builder = *state;

	builder_finish(builder);
	pid_t recorder = fork();
	if (recorder == 0) {
		assert_no_error(trace_writer_create(builder->directory, &builder->writer));
		builder->status.finished = false;
		builder_script(builder, "100:main 110:a 120:} | 130:b");
		raise(SIGKILL);
	}
	assert_int_equal(waitpid(recorder, NULL, 0), recorder);
	assert_reads_as(builder, "100:main 110:a 120:} 120:}/f");
	assert_false(builder->trace->is_live);
	assert_loss_says(builder->trace, "recorder was killed");
}

static void full_disk_keeps_what_was_written_and_counts_the_rest(void **state)
{
	struct trace_builder *builder = *state;
	const uint64_t calls = 100;
	struct rlimit usual;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
	for (uint64_t i = 0; i < calls; i++) {
		builder_call(builder, i * 20, i * 20 + 10, "leaf");
		builder_flush(builder);
	}
	struct error *error = trace_writer_finish(TAKE(builder->writer), &builder->status);
	setrlimit(RLIMIT_FSIZE, &usual);
	assert_error_says(error, "/events: File too large");

	uint64_t kept = assert_reads_soundly(&(struct reader){.trace = builder_open(builder)});
	assert_in_range(kept, 10, calls - 10);
	assert_int_equal(builder->trace->status.losses[LOSS_UNWRITTEN], 2 * (calls - kept));
	assert_int_equal(count_losses(builder->trace), 1);
}

static void put_plain_column(struct text *out, unsigned int id, const char *bytes, size_t size)
{
	put_varint(out, id);
	put_varint(out, size);
	put_varint(out, ENCODING_PLAIN);
	put_blob(out, bytes, size);
}

static void put_unknown_record(struct text *out)
{
	size_t start = record_begin(out, (enum record_kind)200);

	text_puts(out, "from the future");
	record_end(out, start);
}

/* Made by hand, as doc/format.md describes it. */
static void unknown_records_columns_kinds_and_fields_are_skipped(void **state)
{
	struct trace_builder *builder = *state;
	AUTO_TEXT struct text columns = {0};
	AUTO_TEXT struct text events = {0};
	struct chunk_header header = {
		.function_count = 1,
		.thread_count = 1,
		.chunk = {.start_time = 100, .end_time = 130, .event_count = 3, .clock_step = 10},
	};

	builder_script(builder, "100:main 110:#0,0 130:}");
	builder_finish(builder);
	size_t start = record_begin(&columns, RECORD_COLUMNS);
	put_plain_column(&columns, 50, "new", 3);
	put_plain_column(&columns, COLUMN_CODES, "\1\0\xff\x7f\xff\x7f", 6);
	put_plain_column(&columns, COLUMN_DELTAS, "\0\1\2", 3);
	put_plain_column(&columns, COLUMN_ESCAPES, "\2\77\0\4\1\1xy", 8);
	record_end(&columns, start);
	header.chunk.file_size = columns.length;
	put_file_header(&events, FILE_EVENTS);
	put_unknown_record(&events);
	put_chunk_header(&events, &header);
	text_append(&events, columns.data, columns.length);
	store_file(builder->directory, "events", events.data, events.length);
	AUTO_TEXT struct text meta = load_file(builder->directory, "meta");
	put_unknown_record(&meta);
	store_file(builder->directory, "meta", meta.data, meta.length);

	assert_reads_as(builder, "100:main 130:}/u");
	assert_int_equal(count_losses(builder->trace), 0);
}

static void store_version(const struct trace_builder *builder, uint16_t major, uint16_t minor)
{
	AUTO_TEXT struct text meta = load_file(builder->directory, "meta");
	size_t size = meta.length;

	meta.length = 8;
	put_fixed(&meta, major, 2);
	put_fixed(&meta, minor, 2);
	put_fixed(&meta, crc32(0, (const uint8_t *)meta.data, meta.length), 4);
	store_file(builder->directory, "meta", meta.data, size);
}

static void only_a_newer_major_version_is_refused(void **state)
{
	struct trace_builder *builder = *state;
	struct trace *trace;

	builder_finish(builder);
	store_version(builder, FORMAT_MAJOR, FORMAT_MINOR + 1);
	assert_int_equal(count_losses(builder_open(builder)), 0);
	store_version(builder, FORMAT_MAJOR + 1, 0);
	assert_error_says(trace_open(builder->directory, DEMANGLE_SIMPLE, &trace), "newer ftr");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BUILDER_TEST(damaged_columns_become_a_gap),
		BUILDER_TEST(damaged_chunk_header_becomes_a_gap),
		BUILDER_TEST(lost_first_chunk_leaves_its_open_calls),
		BUILDER_TEST(cut_trace_names_what_is_gone),
		BUILDER_TEST(lost_names_get_stand_ins),
		BUILDER_TEST(any_damaged_byte_is_noticed_and_costs_one_chunk),
		BUILDER_TEST(any_cut_is_noticed_and_keeps_what_came_before),
		BUILDER_TEST(false_headers_do_not_hide_later_records),
		BUILDER_TEST(killed_recorder_leaves_its_flushed_chunks),
		BUILDER_TEST(full_disk_keeps_what_was_written_and_counts_the_rest),
		BUILDER_TEST(unknown_records_columns_kinds_and_fields_are_skipped),
		BUILDER_TEST(only_a_newer_major_version_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
