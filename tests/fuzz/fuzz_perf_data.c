/*
 * Imports the input as a perf.data, and reads the trace with each view of its packets. The seeds
 * run the code of tests/programs/pt_reading/small.S, under the name /small.
 */
#include <fcntl.h>

#include "tests/unit/workshop.h"
#include "utils/pt/import.h"
#include "utils/pt/views/annotation.h"
#include "utils/pt/views/listing.h"
#include "utils/pt/views/perf_export.h"
#include "utils/pt/views/profile.h"

static void *workshop;
static char *directory; /* the trace's */

static void clean_up(void)
{
	workshop_leave(&workshop);
}

static void prepare(void)
{
	AUTO_FREE char *own_path = realpath(__FILE__, NULL);
	AUTO_CLOSE int start = open(".", O_PATH);

	*strrchr(own_path, '/') = 0;
	workshop_enter(&workshop);
	atexit(clean_up);
	run("cc -nostdlib -static -Wl,-Ttext=0x401000 -o small %s/../programs/pt_reading/small.S",
	    own_path);
	directory = xasprintf("%s/trace", (char *)workshop);
	assert_int_equal(fchdir(start), 0);
}

static bool import(const uint8_t *data, size_t size)
{
	struct pt_import import = {.symfs = workshop};
	struct trace_status status = {0};
	struct filter_rules *rules;
	struct trace_writer *writer;
	string_vector warnings = {0};

	assert_null(filter_rules_create(&(struct filter_options){0}, &rules));
	assert_null(trace_writer_create(directory, &writer));
	assert_null(trace_writer_create_side_file(writer, PT_PACKETS_FILE, &import.fd));
	assert_true(write_all(import.fd, data, size));
	import.rules = rules;

	struct error *error = pt_import(&import, writer, &status, &warnings);
	bool is_imported = !error;

	assert_null(trace_writer_finish(writer, &status));
	close(import.fd);
	error_destroy(error);
	string_vector_deinit(&warnings);
	filter_rules_destroy(rules);
	return is_imported;
}

static bool add_instructions(void *sum, const struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		struct weights weights = event_weights(&batch->events[i]);

		*(uint64_t *)sum += weights.instructions + weights.stub_instructions;
	}
	return true;
}

static void view(const struct pt_request *request, size_t choice)
{
	struct listing_options listing = {.kind = choice % 3, .fields = "all"};
	struct profile profile = {0};
	struct output output;

	output_init(&output, open("/dev/null", O_WRONLY));
	if (choice < 3)
		error_destroy(listing_print(request, &listing, &output));
	else if (choice == 3)
		error_destroy(annotation_print(request, "main", &output));
	else if (choice == 4)
		error_destroy(profile_init(&profile, request, (struct sample_period){7, false}));
	else
		error_destroy(mappings_print(request, &output) ?: perf_export(request, &output));
	profile_deinit(&profile);
	output_flush(&output);
	close(output.fd);
	output_deinit(&output);
}

static void read_trace(size_t choice)
{
	struct rule_text rule = {RULE_FILTER, "main", NULL};
	struct filter_options filter = {.texts = {&rule, choice / 6 % 2, 1}};
	struct reader reader;
	struct trace *trace;
	uint64_t instructions = 0;

	assert_null(trace_open(directory, DEMANGLE_SIMPLE, &trace));
	assert_null(reader_init(&reader, trace, NULL));
	assert_null(reader_by_stream(&reader, add_instructions, &instructions));
	assert_int_equal(trace->status.losses[LOSS_DAMAGED_BYTES], 0);
	assert_int_equal(instructions, strtoull(trace_fact(trace, FACT_INSTRUCTIONS), NULL, 10));
	view(&(struct pt_request){&reader, &filter, DEMANGLE_SIMPLE, "fuzzer"}, choice % 6);
	reader_deinit(&reader);
	trace_close(trace);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t choice = 0;

	if (!workshop)
		prepare();
	for (size_t i = 0; i < size; i++)
		choice += data[i];
	if (import(data, size))
		read_trace(choice);
	error_destroy(trace_remove(directory));
	return 0;
}
